"""Cuboids, planes and images as messages."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from scene_parsing_ros.geometry import Array, Cuboid, Frame, Pixels, Plane
from scene_parsing_ros.geometry.transforms import quaternion_of
from scene_parsing_ros.messaging.kit import Kit

FLOAT32 = 7  # as PointField numbers it


def xyz(kind: Any, values: Array) -> Any:
    """A Point, Any or Vector3."""
    x, y, z = map(float, values)
    return kind(x=x, y=y, z=z)


def pose_of(kit: Kit, cuboid: Cuboid) -> Any:
    return kit.Pose(position=xyz(kit.Point, cuboid.center), orientation=_quaternion(kit, cuboid.rotation))


def _quaternion(kit: Kit, rotation: Array) -> Any:
    x, y, z, w = map(float, quaternion_of(rotation))
    return kit.Quaternion(x=x, y=y, z=z, w=w)


def header_at(kit: Kit, stamp_ns: int, frame_id: str) -> Any:
    seconds, nanoseconds = divmod(stamp_ns, 10**9)
    return kit.Header(stamp=kit.Time(sec=seconds, nanosec=nanoseconds), frame_id=frame_id)


def tf_message(kit: Kit, stamp_ns: int, parent: str, child: str, parent_from_child: Array) -> Any:
    shift, turn = xyz(kit.Vector3, parent_from_child[:3, 3]), _quaternion(kit, parent_from_child[:3, :3])
    fields = {"child_frame_id": child, "transform": kit.Transform(translation=shift, rotation=turn)}
    return kit.TFMessage(transforms=[kit.TransformStamped(header=header_at(kit, stamp_ns, parent), **fields)])


def cuboid_array(kit: Kit, header: Any, cuboids: Sequence[Cuboid], stability: float, scale_source: str) -> Any:
    messages = [
        kit.Cuboid(
            id=cuboid.id,
            label=cuboid.label,
            score=float(cuboid.score),
            pose=pose_of(kit, cuboid),
            size=xyz(kit.Vector3, cuboid.size),
            position_std=float(cuboid.position_std),
            stable=cuboid.stable,
            support=cuboid.support,
        )
        for cuboid in cuboids
    ]
    return kit.CuboidArray(header=header, cuboids=messages, stability=float(stability), scale_source=scale_source)


def plane_array(kit: Kit, header: Any, planes: Sequence[Plane]) -> Any:
    messages = [
        kit.Plane(
            id=plane.id,
            label=plane.label,
            score=float(plane.score),
            plane=kit.PlaneEquation(coef=np.append(plane.normal, plane.offset).astype(float)),
            polygon=kit.Polygon(points=[xyz(kit.Point32, corner) for corner in plane.polygon]),
        )
        for plane in planes
    ]
    return kit.PlaneArray(header=header, planes=messages)


def detection_array(kit: Kit, header: Any, cuboids: Sequence[Cuboid]) -> Any:
    detections = []
    for cuboid in cuboids:
        pose, variances = pose_of(kit, cuboid), np.repeat([float(cuboid.position_std) ** 2, 0], 3)
        result = kit.ObjectHypothesisWithPose(
            hypothesis=kit.ObjectHypothesis(class_id=cuboid.label, score=float(cuboid.score)),
            pose=kit.PoseWithCovariance(pose=pose, covariance=np.diag(variances).ravel()),
        )
        box = kit.BoundingBox3D(center=pose, size=xyz(kit.Vector3, cuboid.size))
        detections.append(kit.Detection3D(header=header, results=[result], bbox=box, id=cuboid.id))
    return kit.Detection3DArray(header=header, detections=detections)


def point_cloud(kit: Kit, header: Any, points: Array) -> Any:
    fields = [kit.PointField(name=name, offset=4 * i, datatype=FLOAT32, count=1) for i, name in enumerate("xyz")]
    data = kit.octets(points.astype("<f4").tobytes())
    layout = {"height": 1, "width": len(points), "point_step": 12, "row_step": len(data), "is_dense": True}
    return kit.PointCloud2(header=header, fields=fields, data=data, **layout)


def image_message(kit: Kit, header: Any, pixels: Pixels, encoding: str = "rgb8") -> Any:
    height, width = pixels.shape[:2]
    data = kit.octets(pixels.tobytes())
    return kit.Image(header=header, width=width, height=height, encoding=encoding, step=pixels[0].nbytes, data=data)


def camera_messages(kit: Kit, header: Any, frame: Frame) -> tuple[Any, Any]:
    """What a camera's driver would publish for this frame."""
    camera = frame.camera
    matrices = {"k": camera.matrix.ravel(), "p": np.column_stack([camera.matrix, np.zeros(3)]).ravel()}
    info = kit.CameraInfo(header=header, width=camera.width, height=camera.height, **matrices)
    return image_message(kit, header, frame.image), info
