"""An oriented box."""

import itertools
from dataclasses import dataclass, replace

import numpy as np

from scene_parsing_ros.geometry.arrays import Array, Mask
from scene_parsing_ros.geometry.transforms import quaternion_of

CORNER_SIGNS = np.array(list(itertools.product((-1, 1), repeat=3)))
EDGES = np.array([(a, b) for a, b in itertools.combinations(range(8), 2) if (a ^ b).bit_count() == 1])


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

    def scaled(self, factor: float) -> "Cuboid":
        """About the origin."""
        return replace(self, center=self.center * factor, size=self.size * factor)

    def transformed(self, rotation: Array, translation: Array | float = 0.0) -> "Cuboid":
        """The same box in the frame where a point p becomes `rotation @ p + translation`."""
        return replace(self, center=rotation @ self.center + translation, rotation=rotation @ self.rotation)
