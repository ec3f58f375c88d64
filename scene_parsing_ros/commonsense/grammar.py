"""The type-II relations of Yu et al., Figure 3, between any terminals that have a location and a direction."""

import math
from collections.abc import Sequence

from scene_parsing_ros.commonsense.nodes import LOG_HEIGHT, LOG_SIZES, Box, Node, Patch, Point, attributes
from scene_parsing_ros.commonsense.terms import Group

POSITION_SHARE = 0.02  # of the range, by which a tolerance in metres grows
ANGLE_TOLERANCE = 0.05  # radians, of the relations whose own tolerance is in metres


def _dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _cross(a: Point, b: Point) -> Point:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def _between(first: Node, second: Node) -> Point:
    a, b = first.location, second.location
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


class OfDirections(Group):
    def __init__(self, name: str, first: Node, second: Node, tolerance: float) -> None:
        reads = attributes(first, *first.TURNS) + attributes(second, *second.TURNS)
        super().__init__(name, [first, second], tolerance, reads)


class OfPlaces(Group):
    def __init__(self, name: str, first: Node, second: Node, tolerance: float) -> None:
        reads = [(node, index) for node in (first, second) for index in (*node.TURNS, *node.MOVES)]
        super().__init__(name, [first, second], tolerance + POSITION_SHARE * math.hypot(*first.location), reads)

    def _turns(self) -> list[float]:
        first, second = self.members
        return [part / ANGLE_TOLERANCE for part in _cross(first.direction, second.direction)]


class Parallel(OfDirections):
    """direction(first) x direction(second) = 0"""

    def residuals(self) -> Sequence[float]:
        first, second = self.members
        return [part / self.tolerance for part in _cross(first.direction, second.direction)]

    def handed_down(self) -> dict[int, float]:
        first, second = self.members
        return first.turns_towards(second.direction) if isinstance(first, Patch) else {}


class Orthogonal(OfDirections):
    """direction(first) . direction(second) = 0"""

    def residuals(self) -> Sequence[float]:
        first, second = self.members
        return [_dot(first.direction, second.direction) / self.tolerance]


class Collinear(OfPlaces):
    """Parallel, and (location(first) - location(second)) x direction(second) = 0"""

    def residuals(self) -> Sequence[float]:
        first, second = self.members
        return [*(part / self.tolerance for part in _cross(_between(first, second), second.direction)), *self._turns()]


class Coplanar(OfPlaces):
    """(location(first) - location(second)) . normal(second) = 0, and the first does not lean out of that plane"""

    def residuals(self) -> Sequence[float]:
        first, second = self.members
        is_line = first.label == "line"
        leans = [_dot(first.direction, second.direction) / ANGLE_TOLERANCE] if is_line else self._turns()
        return [_dot(_between(first, second), second.direction) / self.tolerance, *leans]


class Contact(OfPlaces):
    """A cuboid's nearest corner lies in the region's plane; or two regions' discs meet."""

    def residuals(self) -> Sequence[float]:
        first, second = self.members
        if not isinstance(first, Box):
            return [max(math.hypot(*_between(first, second)) - first.extent - second.extent, 0) / self.tolerance]
        x, y, z = normal = second.direction
        reach = first.reach(math.atan2(y, x))[0] * math.hypot(x, y) + abs(z) * (first.top - first.bottom) / 2
        return [(_dot(_between(first, second), normal) - reach) / self.tolerance]


class OfSides(Group):
    """Between two cuboids. A cuboid's length is the longer of its horizontal sides, as it was seen."""

    def __init__(self, name: str, first: Box, second: Box, tolerance: float) -> None:
        self._first, self._second = self._side(first), self._side(second)
        super().__init__(name, [first, second], tolerance, [self._first, self._second])

    def _side(self, box: Box) -> tuple[Node, int]:
        return box, LOG_HEIGHT

    def _difference(self) -> float:
        (first, own), (second, other) = self._first, self._second
        return (first.values[own] - second.values[other]) / self.tolerance

    def residuals(self) -> Sequence[float]:
        return [self._difference()]

    def handed_down(self) -> dict[int, float]:
        return {self._first[1]: self._second[0].values[self._second[1]]}


class EqualHeight(OfSides):
    """log height(first) = log height(second)"""


class EqualLength(OfSides):
    """log length(first) = log length(second)"""

    def _side(self, box: Box) -> tuple[Node, int]:
        return box, max(LOG_SIZES[:2], key=box.observed.__getitem__)


class EqualWidth(OfSides):
    """log width(first) = log width(second)"""

    def _side(self, box: Box) -> tuple[Node, int]:
        return box, min(LOG_SIZES[:2], key=box.observed.__getitem__)


class LongerThanTall(EqualLength):
    """length(first) > height(second)"""

    def __init__(self, name: str, first: Box, second: Box, tolerance: float) -> None:
        self._first, self._second = self._side(first), (second, LOG_HEIGHT)
        Group.__init__(self, name, [first, second], tolerance, [self._first, self._second])

    def residuals(self) -> Sequence[float]:
        return [min(self._difference(), 0)]

    def handed_down(self) -> dict[int, float]:
        return {}
