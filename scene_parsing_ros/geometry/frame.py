"""What the parser is given."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from scene_parsing_ros.geometry.arrays import Array, Pixels
from scene_parsing_ros.geometry.camera import Camera

CalibrationSource = Literal["given", "exif", "estimated"]


@dataclass(frozen=True, eq=False)
class Frame:
    """An undistorted RGB image with its camera, and whatever else is known.

    `depth` is in metres along the optical axis and covers the same view as the image, at any resolution; zero, NaN
    and infinity are holes. `up` is a direction in the optical frame and `camera_height` is above the floor.
    `fixed_from_camera` is the optical frame's 4x4 pose in a frame whose z is up; it serves tracking alone.
    `x_forward` says that `frame_id` names a frame with x forward and z up, and not the optical one.
    """

    image: Pixels
    camera: Camera
    depth: Array | None = None
    up: Array | None = None
    camera_height: float | None = None
    id: int | str = 0
    source: str | None = None
    stamp_ns: int | None = None
    frame_id: str | None = None
    calibration: CalibrationSource = "given"
    fixed_from_camera: Array | None = None
    x_forward: bool = False

    def __post_init__(self) -> None:
        expected = (self.camera.height, self.camera.width, 3)
        if self.image.shape != expected or self.image.dtype != np.uint8:
            raise ValueError(f"the image is {self.image.dtype} {self.image.shape}; its camera needs uint8 {expected}")
        if self.depth is not None and (self.depth.ndim != 2 or self.depth.dtype.kind != "f"):
            raise ValueError(f"depth is {self.depth.dtype} {self.depth.shape}; it must be a 2D array of float metres")
        if self.up is not None and not (np.shape(self.up) == (3,) and 0 < np.linalg.norm(self.up) < np.inf):
            raise ValueError(f"up is {self.up}; it must be a finite, non-zero vector of three numbers")
        if self.camera_height is not None and not 0 < self.camera_height < np.inf:
            raise ValueError(f"camera_height is {self.camera_height}; it must be positive")
