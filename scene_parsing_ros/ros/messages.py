"""Cuboids and planes to and from their messages."""

import array
from collections.abc import Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Point32, Polygon, Pose, Quaternion, Vector3
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image
from shape_msgs.msg import Plane as PlaneEquation
from std_msgs.msg import Header

import scene_parsing_ros.msg as msg
from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Array, Cuboid, Frame, Plane

MIN_NORM = 1e-6


def xyz(kind: Any, values: Array) -> Any:
    """A Point, Point32 or Vector3."""
    x, y, z = map(float, values)
    return kind(x=x, y=y, z=z)


def pose_of(cuboid: Cuboid) -> Pose:
    x, y, z, w = map(float, cuboid.orientation)
    return Pose(position=xyz(Point, cuboid.center), orientation=Quaternion(x=x, y=y, z=z, w=w))


def cuboid_array(header: Header, cuboids: Sequence[Cuboid], stability: float, scale_source: str) -> Any:
    messages = [
        msg.Cuboid(
            id=cuboid.id,
            label=cuboid.label,
            score=float(cuboid.score),
            pose=pose_of(cuboid),
            size=xyz(Vector3, cuboid.size),
            position_std=float(cuboid.position_std),
            stable=cuboid.stable,
            support=cuboid.support,
        )
        for cuboid in cuboids
    ]
    return msg.CuboidArray(header=header, cuboids=messages, stability=float(stability), scale_source=scale_source)


def plane_array(header: Header, planes: Sequence[Plane]) -> Any:
    messages = [
        msg.Plane(
            id=plane.id,
            label=plane.label,
            score=float(plane.score),
            plane=PlaneEquation(coef=np.append(plane.normal, plane.offset).astype(float)),
            polygon=Polygon(points=[xyz(Point32, corner) for corner in plane.polygon]),
        )
        for plane in planes
    ]
    return msg.PlaneArray(header=header, planes=messages)


def _vector(message: Any) -> Array:
    return np.array([message.x, message.y, message.z], float)


def _norm(values: Array, field: str) -> float:
    norm = float(np.linalg.norm(values))
    if not MIN_NORM < norm < np.inf:
        raise SceneParsingError(f"{field} is {values.tolist()}. It must be finite and not zero.")
    return norm


def cuboids_of(message: Any) -> list[Cuboid]:
    cuboids = []
    for index, box in enumerate(message.cuboids):
        quaternion = np.append(_vector(box.pose.orientation), box.pose.orientation.w)
        _norm(quaternion, f"cuboids[{index}].pose.orientation")
        fields = {name: getattr(box, name) for name in ("id", "score", "position_std", "stable", "support")}
        rotation = Rotation.from_quat(quaternion).as_matrix()
        cuboids.append(Cuboid(box.label, _vector(box.pose.position), _vector(box.size), rotation, **fields))
    return cuboids


def planes_of(message: Any) -> list[Plane]:
    planes = []
    for index, plane in enumerate(message.planes):
        equation = np.array(plane.plane.coef) / _norm(np.array(plane.plane.coef[:3]), f"planes[{index}].plane's normal")
        polygon = np.reshape([_vector(corner) for corner in plane.polygon.points], (-1, 3))
        planes.append(Plane(plane.label, equation[:3], float(equation[3]), polygon, plane.id, plane.score))
    return planes


def camera_messages(header: Header, frame: Frame) -> tuple[Image, CameraInfo]:
    """What a camera's driver would publish for this frame."""
    shared = {"header": header, "width": frame.camera.width, "height": frame.camera.height}
    data, matrix = array.array("B", frame.image.tobytes()), frame.camera.matrix
    return (
        Image(encoding="rgb8", step=3 * frame.camera.width, data=data, **shared),
        CameraInfo(k=matrix.ravel(), p=np.column_stack([matrix, np.zeros(3)]).ravel(), **shared),
    )
