"""The evidence of a 2D box. With a usual height, it tells a distant car's range better than estimated depth does."""

import math
from collections.abc import Sequence

from scene_parsing_ros.commonsense.nodes import FOOTPRINT, LEVELS, Box, X, attributes
from scene_parsing_ros.commonsense.terms import Term, softened
from scene_parsing_ros.geometry import Array

EDGE_STD = 0.002  # radians
HEIGHT_STD = 0.035  # of the box's own height
ROUNDNESS = 0.6  # of its half length, at which a thing's outline forms
FILL = 0.9  # the share of its height that a 2D box spans
NEAREST = 0.5


class FillsOutline(Term):
    """The cuboid spans the slopes of the rays through the top and the bottom of its 2D box."""

    def __init__(self, box: Box, camera_height: float, rays: Array) -> None:
        super().__init__(attributes(box, *FOOTPRINT, *LEVELS))
        self._box, self._height = box, camera_height
        self._top, self._bottom = (rays[:, 2] / rays[:, 0]).tolist()
        self._std = math.hypot(EDGE_STD, HEIGHT_STD * (self._top - self._bottom))

    def residuals(self) -> Sequence[float]:
        box = self._box
        reach = ROUNDNESS * box.reach(0)[0]
        near, far = max(box.values[X] - reach, NEAREST), max(box.values[X] + reach, NEAREST)
        inset = (1 - FILL) * (box.top - box.bottom) / 2
        top, bottom = box.top - inset - self._height, box.bottom + inset - self._height
        above, below = max(top / near, top / far) - self._top, min(bottom / near, bottom / far) - self._bottom
        return [softened((above - below) / self._std), softened((above + below) / 2 / self._std)]
