"""A kit makes messages by their short names, as `kit.Point(x=1.0)`. The node has one of rclpy's classes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype

from scene_parsing_ros.io.message_types import TYPES

PACKAGES = {
    "builtin_interfaces": "Time",
    "std_msgs": "Header ColorRGBA",
    "geometry_msgs": "Point Point32 Polygon Pose PoseWithCovariance Quaternion Transform TransformStamped Vector3",
    "sensor_msgs": "CameraInfo Image PointCloud2 PointField",
    "tf2_msgs": "TFMessage",
    "vision_msgs": "BoundingBox3D Detection3D Detection3DArray ObjectHypothesis ObjectHypothesisWithPose",
    "visualization_msgs": "Marker MarkerArray",
    "scene_parsing_ros": "Cuboid CuboidArray Plane PlaneArray",
}
TYPE_NAMES = {name: f"{package}/msg/{name}" for package, names in PACKAGES.items() for name in names.split()}
TYPE_NAMES["PlaneEquation"] = "shape_msgs/msg/Plane"


class Kit:
    """`make` gives a full type name's constructor. `octets` gives what a `uint8[]` field takes."""

    def __init__(self, make: Callable[[str], Callable[..., Any]], octets: Callable[[bytes], Any]) -> None:
        self._makers = {name: make(kind) for name, kind in TYPE_NAMES.items()}
        self.octets = octets

    def __getattr__(self, name: str) -> Any:
        return self._makers[name]


def _with_defaults(kind: str, **fields: Any) -> Any:
    """rosbags' classes want every field."""
    defaults = {name: _default(*field) for name, field in TYPES.fielddefs[kind][1] if name not in fields}
    if kind == TYPE_NAMES["Quaternion"] and "w" in defaults:
        defaults["w"] = 1.0
    return TYPES.types[kind](**defaults, **fields)


def _default(node: Nodetype, detail: Any) -> Any:
    if node == Nodetype.NAME:
        return _with_defaults(detail)
    if node == Nodetype.BASE:
        return "" if detail[0] == "string" else 0
    (inner, element), length = detail
    is_numeric = inner == Nodetype.BASE and element[0] != "string"
    return np.zeros(length * (node == Nodetype.ARRAY), element[0]) if is_numeric else []


BAG_KIT = Kit(lambda kind: partial(_with_defaults, kind), lambda data: np.frombuffer(data, np.uint8))
