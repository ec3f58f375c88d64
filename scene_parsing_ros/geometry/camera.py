"""The pinhole camera. Pixel centres are at whole coordinates, as in OpenCV and ROS."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from scene_parsing_ros.geometry.arrays import Array

USUAL_FOCAL = 0.75  # of the diagonal: 56 degrees across an image of 4:3


@dataclass(frozen=True)
class Camera:
    """Image size, focal lengths and principal point, in pixels, of an undistorted image."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    def __post_init__(self) -> None:
        if self.width <= 0 or self.height <= 0:
            raise ValueError(f"the image size is {self.width}x{self.height}")
        if not (self.fx > 0 and self.fy > 0 and math.isfinite(self.fx + self.fy + self.cx + self.cy)):
            raise ValueError(f"K is no lens (fx {self.fx:g}, fy {self.fy:g}, cx {self.cx:g}, cy {self.cy:g})")

    @classmethod
    def from_matrix(cls, width: int, height: int, matrix: ArrayLike) -> "Camera":
        """From the 3x3 intrinsic matrix K, nested or flat."""
        (fx, _, cx), (_, fy, cy), _ = np.asarray(matrix, float).reshape(3, 3).tolist()
        return cls(int(width), int(height), fx, fy, cx, cy)

    @classmethod
    def from_fov(cls, width: int, height: int, horizontal_degrees: float) -> "Camera":
        """A centred lens with square pixels."""
        if not 0 < horizontal_degrees < 180:
            raise ValueError(f"a field of view lies between 0 and 180 degrees, not at {horizontal_degrees:g}")
        focal = width / 2 / math.tan(math.radians(horizontal_degrees) / 2)
        return cls(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)

    @property
    def matrix(self) -> Array:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])

    def resized(self, width: int, height: int) -> "Camera":
        """The camera of the same picture at another resolution."""
        zoom_x, zoom_y = width / self.width, height / self.height
        center_x, center_y = (self.cx + 0.5) * zoom_x - 0.5, (self.cy + 0.5) * zoom_y - 0.5
        return Camera(width, height, self.fx * zoom_x, self.fy * zoom_y, center_x, center_y)

    def cropped(self, left: int, top: int, width: int, height: int) -> "Camera":
        return replace(self, width=width, height=height, cx=self.cx - left, cy=self.cy - top)

    def mirrored(self) -> "Camera":
        return replace(self, cx=self.width - 1 - self.cx)

    def rays(self, step: int = 1) -> Array:
        """(rows, columns, 3): the point that every `step`-th pixel sees at a depth of 1."""
        columns, rows = np.arange(0, self.width, step), np.arange(0, self.height, step)
        rays = np.ones((len(rows), len(columns), 3))
        rays[..., 0], rays[..., 1] = (columns - self.cx) / self.fx, (rows[:, None] - self.cy) / self.fy
        return rays

    def project(self, points: Array) -> Array:
        """(..., 2) pixel coordinates of (..., 3) points in front of the camera."""
        return points[..., :2] / points[..., 2:] * (self.fx, self.fy) + (self.cx, self.cy)


def usual_camera(width: int, height: int) -> Camera:
    """The likeliest lens of a photograph that says nothing of its own."""
    focal = USUAL_FOCAL * math.hypot(width, height)
    return Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)
