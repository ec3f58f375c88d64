"""A labelled depth frame as points in the level frame, ready for cuboids and planes to be fitted."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Array, Camera, Frame, Mask, Truth, camera_from_level
from scene_parsing_ros.geometry.depth import resample, surface_normals, zero_holes

WIDTH = 280
USUAL_CAMERA_HEIGHT = 1.3
MAX_EDGE_SLOPE = 0.04  # relative change of depth a pixel, beyond which a point floats between two surfaces


@dataclass(frozen=True, eq=False)
class LabelledCloud:
    """Images, at `camera`'s resolution, of points, normals and classes. `reliable` leaves out holes and edges."""

    camera: Camera
    camera_from_level: Array
    depth: Array
    points: Array
    normals: Array
    reliable: Mask
    classes: Array
    class_names: tuple[str, ...]
    camera_height: float | None

    @classmethod
    def of(cls, frame: Frame, truth: Truth) -> "LabelledCloud":
        if frame.depth is None or frame.up is None or truth.classes is None:
            raise SceneParsingError(
                f"{frame.source} has no boxes, and fitting them needs depth_path, label_path and up. Add either."
            )
        camera = frame.camera.resized(WIDTH, round(WIDTH * frame.camera.height / frame.camera.width))
        depth = zero_holes(resample(frame.depth, camera.width, camera.height))
        rotation = camera_from_level(frame.up)
        points = camera.rays() * depth[..., None] @ rotation
        reliable = (depth > 0) & (np.hypot(*np.gradient(depth)) < MAX_EDGE_SLOPE * depth)
        classes = resample(truth.classes, camera.width, camera.height)
        normals = surface_normals(points, window=7)
        return cls(camera, rotation, depth, points, normals, reliable, classes, truth.class_names, frame.camera_height)

    def showing(self, names: Collection[str]) -> Mask:
        return np.isin(self.class_names, list(names))[self.classes]

    @cached_property
    def floor_level(self) -> float:
        """The floor's z. Where the camera's height is unknown, the usual height unless something is seen lower."""
        if self.camera_height is not None:
            return -self.camera_height
        return min(-USUAL_CAMERA_HEIGHT, float(np.quantile(self.points[..., 2], 0.01)))

    def main_direction(self, pixels: Mask) -> tuple[float, float]:
        """The yaw, modulo a quarter turn, that these pixels' upright surfaces share, and how many agree on it."""
        normals = self.normals[pixels & self.reliable & (np.abs(self.normals[..., 2]) < 0.35)]
        phases = np.exp(4j * np.arctan2(normals[:, 1], normals[:, 0]))
        mode = phases.sum()
        for _ in range(3):
            mode = phases[np.abs(np.angle(phases * np.conj(mode))) < 1.0].sum()
        return float(np.angle(mode) / 4), float(np.abs(phases.sum()))
