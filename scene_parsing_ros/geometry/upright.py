"""Turning a frame by quarter turns, for a camera that is mounted on its side or upside down."""

import math
from dataclasses import replace

import numpy as np

from scene_parsing_ros.geometry.arrays import Array, unit
from scene_parsing_ros.geometry.camera import Camera
from scene_parsing_ros.geometry.frame import Frame
from scene_parsing_ros.geometry.transforms import yaw_rotation

MIN_UP_IN_IMAGE = 0.2  # a camera that looks along gravity has no right way up


def turned_upright(frame: Frame) -> tuple[Frame, Array]:
    """The frame with `up` as near the top of its image as can be, and the rotation back to the given optical frame."""
    if frame.up is None or math.hypot(*unit(frame.up)[:2]) < MIN_UP_IN_IMAGE:
        return frame, np.eye(3)
    turns = round(math.atan2(frame.up[0], -frame.up[1]) / (math.pi / 2)) % 4
    camera = frame.camera
    for _ in range(turns):  # anticlockwise, as numpy turns images
        camera = Camera(camera.height, camera.width, camera.fy, camera.fx, camera.cy, camera.width - 1 - camera.cx)
    given_from_turned = yaw_rotation(turns * math.pi / 2)
    image = np.ascontiguousarray(np.rot90(frame.image, turns))
    depth = None if frame.depth is None else np.rot90(frame.depth, turns)
    return replace(frame, image=image, camera=camera, depth=depth, up=frame.up @ given_from_turned), given_from_turned
