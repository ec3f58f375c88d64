"""Cameras, cuboids, planes and scenes. Metres and radians; optical frames are x right, y down, z forward."""

from scene_parsing_ros.geometry.arrays import Array, Mask, Pixels, unit
from scene_parsing_ros.geometry.camera import Camera
from scene_parsing_ros.geometry.cuboid import Cuboid
from scene_parsing_ros.geometry.frame import Frame
from scene_parsing_ros.geometry.iou import iou
from scene_parsing_ros.geometry.plane import Plane
from scene_parsing_ros.geometry.scene import CONFIDENT, Scene
from scene_parsing_ros.geometry.transforms import camera_from_level, yaw_rotation
from scene_parsing_ros.geometry.truth import TrueObject, Truth

__all__ = [
    "CONFIDENT",
    "Array",
    "Camera",
    "Cuboid",
    "Frame",
    "Mask",
    "Pixels",
    "Plane",
    "Scene",
    "TrueObject",
    "Truth",
    "camera_from_level",
    "iou",
    "unit",
    "yaw_rotation",
]
