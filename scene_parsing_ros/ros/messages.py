"""Cuboids and planes to and from their messages."""

import array
from collections.abc import Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Point32, Polygon, Pose, PoseWithCovariance, Quaternion, Vector3
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image, PointCloud2, PointField
from shape_msgs.msg import Plane as PlaneEquation
from std_msgs.msg import Header
from vision_msgs.msg import BoundingBox3D, Detection3D, Detection3DArray, ObjectHypothesis, ObjectHypothesisWithPose

import scene_parsing_ros.msg as msg
from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Array, Cuboid, Frame, Pixels, Plane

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


def detection_array(header: Header, cuboids: Sequence[Cuboid]) -> Detection3DArray:
    detections = []
    for cuboid in cuboids:
        pose, variances = pose_of(cuboid), np.repeat([float(cuboid.position_std) ** 2, 0], 3)
        result = ObjectHypothesisWithPose(
            hypothesis=ObjectHypothesis(class_id=cuboid.label, score=float(cuboid.score)),
            pose=PoseWithCovariance(pose=pose, covariance=np.diag(variances).ravel()),
        )
        box = BoundingBox3D(center=pose, size=xyz(Vector3, cuboid.size))
        detections.append(Detection3D(header=header, results=[result], bbox=box, id=cuboid.id))
    return Detection3DArray(header=header, detections=detections)


def point_cloud(header: Header, points: Array) -> PointCloud2:
    fields = [PointField(name=name, offset=4 * i, datatype=PointField.FLOAT32, count=1) for i, name in enumerate("xyz")]
    data = array.array("B", points.astype("<f4").tobytes())
    layout = {"height": 1, "width": len(points), "point_step": 12, "row_step": len(data), "is_dense": True}
    return PointCloud2(header=header, fields=fields, data=data, **layout)


def image_message(header: Header, rgb: Pixels) -> Image:
    height, width = rgb.shape[:2]
    data = array.array("B", rgb.tobytes())
    return Image(header=header, width=width, height=height, encoding="rgb8", step=3 * width, data=data)


def camera_messages(header: Header, frame: Frame) -> tuple[Image, CameraInfo]:
    """What a camera's driver would publish for this frame."""
    camera = frame.camera
    matrices = {"k": camera.matrix.ravel(), "p": np.column_stack([camera.matrix, np.zeros(3)]).ravel()}
    info = CameraInfo(header=header, width=camera.width, height=camera.height, **matrices)
    return image_message(header, frame.image), info
