"""An oriented box."""

import itertools
from dataclasses import dataclass, replace

import numpy as np

from scene_parsing_ros.geometry.arrays import Array, Mask
from scene_parsing_ros.geometry.camera import Camera
from scene_parsing_ros.geometry.transforms import quaternion_of

CORNER_SIGNS = np.array(list(itertools.product((-1, 1), repeat=3)))
EDGES = np.array([(a, b) for a, b in itertools.combinations(range(8), 2) if (a ^ b).bit_count() == 1])
LATTICE = np.array(list(itertools.product(np.linspace(-0.4, 0.4, 5), repeat=3)))
MIN_IN_VIEW = 0.15  # of its volume


@dataclass(frozen=True, eq=False)
class Cuboid:
    """The columns of `rotation` are its front, left and up; `size` is its full extents along them.

    `position_std` is 0 when unknown. `support` is the id of the plane or cuboid that holds it, or empty.
    """

    label: str
    center: Array
    size: Array
    rotation: Array
    id: str = ""
    score: float = 1.0
    position_std: float = 0.0
    stable: bool = False
    support: str = ""

    @property
    def orientation(self) -> Array:
        """The rotation as a quaternion: x, y, z, w."""
        return quaternion_of(self.rotation)

    @property
    def volume(self) -> float:
        return float(self.size.prod())

    @property
    def corners(self) -> Array:
        """(8, 3), in the order of `CORNER_SIGNS`: the last four are the front face."""
        return self.center + (CORNER_SIGNS * self.size / 2) @ self.rotation.T

    def reach(self, direction: Array) -> float:
        """How far it extends from its centre along a unit direction."""
        return float(np.abs(direction @ self.rotation) @ self.size / 2)

    def contains(self, points: Array, margin: float = 0.0) -> Mask:
        return np.asarray((np.abs((points - self.center) @ self.rotation) <= self.size / 2 + margin).all(-1))

    def is_in_view(self, camera: Camera) -> bool:
        """Whether enough of it lies within the image, hidden or not. It must be in the optical frame."""
        points = self.center + (LATTICE * self.size) @ self.rotation.T
        pixels = camera.project(points[points[:, 2] > 0])
        return bool(((pixels >= 0) & (pixels < (camera.width, camera.height))).all(1).sum() > MIN_IN_VIEW * len(points))

    def depth_along(self, rays: Array) -> Array:
        """The multiple of each (N, 3) ray from the origin that enters the box; infinite where none does."""
        start, steps, half = -self.center @ self.rotation, rays @ self.rotation, self.size / 2
        with np.errstate(divide="ignore", invalid="ignore"):
            low, high = (-half - start) / steps, (half - start) / steps
        enter, leave = np.minimum(low, high).max(1).clip(min=0), np.maximum(low, high).min(1)
        return np.where(enter < leave, enter, np.inf)

    def scaled(self, factor: float) -> "Cuboid":
        """About the origin."""
        return replace(self, center=self.center * factor, size=self.size * factor)

    def transformed(self, rotation: Array, translation: Array | float = 0.0) -> "Cuboid":
        """The same box in the frame where a point p becomes `rotation @ p + translation`."""
        return replace(self, center=rotation @ self.center + translation, rotation=rotation @ self.rotation)
