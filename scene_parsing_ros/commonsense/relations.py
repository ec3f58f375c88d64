"""Type-II commonsense about rooms (Yu et al., section 3.1): one class a relation."""

import math
from abc import abstractmethod
from collections.abc import Sequence

from scene_parsing_ros.commonsense.nodes import (
    FLOOR_LEVEL,
    FOOTPRINT,
    LEAN,
    LEVELS,
    LOG_DEPTH,
    LOG_HEIGHT,
    LOG_SIZES,
    LOG_WIDTH,
    SHIFT,
    SLOPE_X,
    SLOPE_Y,
    YAW,
    Box,
    Node,
    Root,
    Wall,
    X,
    Y,
    attributes,
)
from scene_parsing_ros.commonsense.terms import Group, Relation, softened
from scene_parsing_ros.physics.world import WALL_THICKNESS

QUARTER = math.pi / 2
UNEVENNESS = 0.008  # of ground out of doors, as a share of the range


class Upright(Relation):
    """lean = 0"""

    def __init__(self, box: Box, tolerance: float) -> None:
        super().__init__("upright", [box], tolerance, [(box, LEAN)])

    def residuals(self) -> Sequence[float]:
        return [self.members[0].values[LEAN] / self.tolerance]


class StandsOn(Relation):
    """bottom(box) = top(support)"""

    def __init__(self, box: Box, base: Box | Root, tolerance: float) -> None:
        reads = attributes(box, *LEVELS) + attributes(base, *(LEVELS if isinstance(base, Box) else (FLOOR_LEVEL,)))
        self._box, self._base, self._ground = box, base, None
        if isinstance(base, Root) and base.spread[SLOPE_X]:
            self._ground, reads = base, reads + attributes(box, X, Y) + attributes(base, SLOPE_X, SLOPE_Y)
            tolerance += UNEVENNESS * math.hypot(*box.observed[:2])
        super().__init__("stands on", [box, base], tolerance, reads)

    def residuals(self) -> Sequence[float]:
        rise = self._ground.rise_at(self._box) if self._ground else 0
        return [(self._box.bottom - self._base.top - rise) / self.tolerance]


class HangsOn(Relation):
    """distance(wall, centre) = the box's reach towards the wall. An opening's centre is in the wall."""

    def __init__(self, box: Box, wall: Wall, tolerance: float) -> None:
        super().__init__("hangs on", [box, wall], tolerance, attributes(box, *FOOTPRINT) + attributes(wall, SHIFT, YAW))
        self._box, self._wall, self._solid = box, wall, box.prior is None or box.prior.solid

    def residuals(self) -> Sequence[float]:
        ahead, _, reach, _ = self._wall.locate(self._box)
        return [softened((ahead - self._solid * reach) / self.tolerance)]


class Apart(Relation):
    """The least distance that would separate a box from another thing = 0"""

    one_sided = True

    def __init__(self, box: Box, other: Node, tolerance: float, others: Sequence[int]) -> None:
        reads = attributes(box, *FOOTPRINT, *LEVELS) + attributes(other, *others)
        super().__init__("no penetration", [box, other], tolerance, reads)
        self.box, self.other = box, other

    @abstractmethod
    def way_out(self) -> tuple[float, float]:
        """How far `box` must move over the floor to be clear, and in which direction. It is clear if not positive."""

    def residuals(self) -> Sequence[float]:
        return [softened(max(self.way_out()[0], 0) / self.tolerance)]


class BoxesApart(Apart):
    """By the four separating axes of two rectangles; boxes at different levels are clear."""

    other: Box

    def __init__(self, box: Box, other: Box, tolerance: float) -> None:
        super().__init__(box, other, tolerance, FOOTPRINT + LEVELS)
        self._both_on_floor = isinstance(box.support, Root) and isinstance(other.support, Root)

    def shared_height(self) -> float:
        if self._both_on_floor:
            return math.inf
        return min(self.box.top - self.other.bottom, self.other.top - self.box.bottom)

    def way_out(self) -> tuple[float, float]:
        least = (math.inf, 0.0)
        for own, far, turn in ((self.other, self.box, 0.0), (self.box, self.other, math.pi)):
            yaw = own.values[YAW]
            offsets, reaches = own.offset_of(far.values[X], far.values[Y]), far.reach(yaw)
            for axis in (0, 1):
                depth = math.exp(own.values[LOG_DEPTH + axis]) / 2 + reaches[axis] - abs(offsets[axis])
                if depth <= 0:
                    return depth, 0.0
                if depth < least[0]:
                    least = depth, yaw + axis * QUARTER + turn + math.pi * (offsets[axis] < 0)
        return least

    def residuals(self) -> Sequence[float]:
        return [softened(max(min(self.way_out()[0], self.shared_height()), 0) / self.tolerance)]


class ClearOfWall(Apart):
    """A box stays on the side of the wall where it was seen, or beyond the wall's end."""

    other: Wall

    def __init__(self, box: Box, wall: Wall, tolerance: float) -> None:
        super().__init__(box, wall, tolerance, (SHIFT, YAW))
        ahead, _, reach, _ = wall.locate(box)
        self._behind = ahead < -reach - WALL_THICKNESS / 2 and wall.half_length < math.inf

    def way_out(self) -> tuple[float, float]:
        ahead, aside, reach, reach_aside = self.other.locate(self.box)
        yaw = self.other.values[YAW]
        across = (reach + ahead + WALL_THICKNESS, yaw + math.pi) if self._behind else (reach - ahead, yaw)
        return min(across, (self.other.half_length + reach_aside - abs(aside), yaw + math.copysign(QUARTER, aside)))


class Aligned(Group):
    """yaw(first) - yaw(second) = a multiple of 90 degrees: parallel or orthogonal."""

    def __init__(self, name: str, first: Node, second: Node, tolerance: float) -> None:
        super().__init__(name, [first, second], tolerance, [(first, YAW), (second, YAW)])
        self._angle = QUARTER * round((first.observed[YAW] - second.observed[YAW]) / QUARTER)

    def residuals(self) -> Sequence[float]:
        first, second = self.members
        return [(first.values[YAW] - second.values[YAW] - self._angle) / self.tolerance]

    def handed_down(self) -> dict[int, float]:
        return {YAW: self.members[1].values[YAW] + self._angle}


class Against(Group):
    """distance(wall, centre) = the box's reach towards the wall"""

    def __init__(self, name: str, box: Box, wall: Wall, tolerance: float) -> None:
        super().__init__(name, [box, wall], tolerance, attributes(box, *FOOTPRINT) + attributes(wall, SHIFT, YAW))
        self._box, self._wall = box, wall

    def residuals(self) -> Sequence[float]:
        ahead, _, reach, _ = self._wall.locate(self._box)
        return [(ahead - reach) / self.tolerance]


class EqualSize(Group):
    """log size(first) = log size(second), long side to long side"""

    def __init__(self, name: str, first: Box, second: Box, tolerance: float) -> None:
        super().__init__(
            name, [first, second], tolerance, attributes(first, *LOG_SIZES) + attributes(second, *LOG_SIZES)
        )
        deep = [box.observed[LOG_DEPTH] > box.observed[LOG_WIDTH] for box in (first, second)]
        matching = LOG_SIZES if deep[0] == deep[1] else (LOG_WIDTH, LOG_DEPTH, LOG_HEIGHT)
        self._pairs = list(zip(LOG_SIZES, matching, strict=True))

    def residuals(self) -> Sequence[float]:
        first, second = self.members
        return [(first.values[own] - second.values[other]) / self.tolerance for own, other in self._pairs]

    def handed_down(self) -> dict[int, float]:
        return {own: self.members[1].values[other] for own, other in self._pairs}
