"""The background of a full parse (Yu et al., section 3.1): straight lines, and planar and texture regions."""

from dataclasses import dataclass, replace
from typing import Literal

from scene_parsing_ros.geometry.arrays import Array

Terminal = Literal["line", "planar", "texture"]
REGION_LABELS = ("ground", "sky", "ceiling", "oriented", "porous", "solid")  # the last three are vertical
VERTICAL_LABELS = REGION_LABELS[3:]


@dataclass(frozen=True, eq=False)
class Element:
    """`point` is its middle, from which it reaches `extent` metres.

    The columns of `axes` are a line's direction or a region's normal, then two ways in which that may be off, by
    `turn_stds` radians. `family` numbers the vanishing point that it runs towards: 0 is the vertical, and -1 none.
    """

    id: str
    terminal: Terminal
    label: str
    point: Array
    axes: Array
    extent: float
    turn_stds: tuple[float, float] = (0.1, 0.1)
    log_range_std: float = 0.1
    score: float = 1.0
    family: int = -1

    @property
    def direction(self) -> Array:
        return self.axes[:, 0]

    def scaled(self, factor: float) -> "Element":
        """About the origin."""
        return replace(self, point=self.point * factor, extent=self.extent * factor)

    def transformed(self, rotation: Array, translation: Array | float = 0.0) -> "Element":
        return replace(self, point=rotation @ self.point + translation, axes=rotation @ self.axes)


@dataclass(frozen=True, eq=False)
class RegionMap:
    """Two images of the whole view, perhaps reduced: an index into the scene's elements, and depth (0 for the sky)."""

    indices: Array
    depth: Array
