"""Turning a frame by quarter turns, for a camera that is mounted on its side or upside down."""

import math
from dataclasses import replace

import numpy as np

from scene_parsing_ros.geometry.arrays import Array, unit
from scene_parsing_ros.geometry.camera import Camera
from scene_parsing_ros.geometry.elements import RegionMap
from scene_parsing_ros.geometry.frame import Frame
from scene_parsing_ros.geometry.scene import Scene
from scene_parsing_ros.geometry.transforms import yaw_rotation

MIN_UP_IN_IMAGE = 0.2  # a camera that looks along gravity has no right way up


def turned_upright(frame: Frame) -> tuple[Frame, Array]:
    """The frame with `up` as near the top of its image as can be, and the rotation back to the given optical frame."""
    if frame.up is None or math.hypot(*unit(frame.up)[:2]) < MIN_UP_IN_IMAGE:
        return frame, np.eye(3)
    turns = round(math.atan2(frame.up[0], -frame.up[1]) / (math.pi / 2)) % 4
    camera = _turned_camera(frame.camera, turns)
    given_from_turned = yaw_rotation(turns * math.pi / 2)
    image = np.ascontiguousarray(np.rot90(frame.image, turns))
    depth = None if frame.depth is None else np.rot90(frame.depth, turns)
    return replace(frame, image=image, camera=camera, depth=depth, up=frame.up @ given_from_turned), given_from_turned


def turned_back(scene: Scene, given_from_turned: Array) -> Scene:
    """The scene of an upright frame, as the camera that was given sees it."""
    turns = -round(math.atan2(given_from_turned[1, 0], given_from_turned[0, 0]) / (math.pi / 2)) % 4
    if not turns:
        return scene
    regions = scene.regions and RegionMap(np.rot90(scene.regions.indices, turns), np.rot90(scene.regions.depth, turns))
    return replace(scene.turned(given_from_turned), camera=_turned_camera(scene.camera, turns), regions=regions)


def _turned_camera(camera: Camera, turns: int) -> Camera:
    """Anticlockwise, as numpy turns images."""
    for _ in range(turns):
        camera = Camera(camera.height, camera.width, camera.fy, camera.fx, camera.cy, camera.width - 1 - camera.cx)
    return camera
