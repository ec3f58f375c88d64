"""A bounded plane of the room."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from scene_parsing_ros.geometry.arrays import Array
from scene_parsing_ros.geometry.labels import FLOOR_LABELS
from scene_parsing_ros.geometry.transforms import camera_from_level


@dataclass(frozen=True, eq=False)
class Plane:
    """The points with `normal . p + offset = 0`. The unit normal points into free space; `polygon` is (N, 3)."""

    label: str
    normal: Array
    offset: float
    polygon: Array = field(default_factory=lambda: np.zeros((0, 3)))
    id: str = ""
    score: float = 1.0

    @property
    def basis(self) -> Array:
        """(3, 2): two orthonormal directions within the plane."""
        return camera_from_level(self.normal)[:, :2]

    def distance(self, points: Array) -> Array:
        """Signed: positive in free space."""
        return points @ self.normal + self.offset

    def depth_along(self, rays: Array) -> Array:
        """The multiple of each ray from the origin that meets the plane; infinite where none does."""
        with np.errstate(divide="ignore", invalid="ignore"):
            depth = -self.offset / (rays @ self.normal)
        return np.where(depth > 0, depth, np.inf)

    def scaled(self, factor: float) -> "Plane":
        """About the origin."""
        return replace(self, offset=self.offset * factor, polygon=self.polygon * factor)

    def set_back(self, distance: float) -> "Plane":
        """Moved away from free space."""
        return replace(self, offset=self.offset + distance, polygon=self.polygon - distance * self.normal)

    def transformed(self, rotation: Array, translation: Array | float = 0.0) -> "Plane":
        """The same plane in the frame where a point p becomes `rotation @ p + translation`."""
        normal = rotation @ self.normal
        offset = self.offset - float(np.sum(normal * translation))
        return replace(self, normal=normal, offset=offset, polygon=self.polygon @ rotation.T + translation)


def floor_of(planes: Iterable[Plane]) -> Plane:
    for plane in planes:
        if plane.label in FLOOR_LABELS:
            return plane
    raise ValueError(f"no plane is labelled {' or '.join(FLOOR_LABELS)}, so there is no gravity")
