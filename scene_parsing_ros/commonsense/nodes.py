"""The parse graph's root and terminals (Yu et al., section 3.1), in a frame with z up and the floor near z = 0.

Attributes are plain floats in a list: the chain changes one at a time, where numpy would be ten times slower.
"""

import math
from dataclasses import dataclass, field
from typing import ClassVar

from scene_parsing_ros.commonsense.priors import SizePrior

Point = tuple[float, float, float]

# A box's attributes. LEAN is the angle between its most nearly vertical axis and the vertical.
X, Y, Z, YAW, LOG_DEPTH, LOG_WIDTH, LOG_HEIGHT, LEAN = range(8)
LOG_SIZES = (LOG_DEPTH, LOG_WIDTH, LOG_HEIGHT)
FOOTPRINT = (X, Y, YAW, LOG_DEPTH, LOG_WIDTH)
LEVELS = (Z, LOG_HEIGHT)
# A wall's are YAW, the direction of its normal, and SHIFT along that normal.
SHIFT = 0
# The root's. Every length in the graph is multiplied by exp(LOG_SCALE) to give metres, so with
# FLOOR_LEVEL it sets the camera's height. The ground rises by the SLOPEs along x and y. HORIZON is how far the horizon
# lies below the principal point, and LOG_FOCAL the change from the focal length that was given, in which both are.
LOG_SCALE, FLOOR_LEVEL, SLOPE_X, SLOPE_Y, ROLL, HORIZON, LOG_FOCAL = ROOT_ATTRIBUTES = range(7)
# A line's or a region's: how much further along its ray it is than it seemed, and two turns of its direction.
LOG_RANGE, FIRST_TURN, SECOND_TURN = range(3)


@dataclass(eq=False)
class Node:
    """`observed` are the attributes as given, and `spread` their standard deviations. One of spread 0 is fixed.

    `TURNS` are those that its `direction` depends on, and `MOVES` those that place it.
    """

    TURNS: ClassVar[tuple[int, ...]] = ()
    MOVES: ClassVar[tuple[int, ...]] = ()

    id: str
    label: str
    observed: tuple[float, ...]
    spread: tuple[float, ...]
    score: float = 1.0
    values: list[float] = field(init=False)

    def __post_init__(self) -> None:
        self.values = list(self.observed)

    @property
    def location(self) -> Point:
        return 0.0, 0.0, 0.0

    @property
    def direction(self) -> Point:
        """A surface's normal, a line's direction, a vehicle's heading, or a person's up."""
        return 0.0, 0.0, 1.0

    @property
    def extent(self) -> float:
        """How far it reaches from its location."""
        return 0.0


Attribute = tuple[Node, int]


@dataclass(eq=False)
class Root(Node):
    """The camera's attributes, and the floor below it, for which it stands."""

    TURNS, MOVES = (SLOPE_X, SLOPE_Y), (FLOOR_LEVEL,)

    @classmethod
    def of(cls, id_: str, free: dict[int, tuple[float, float]]) -> "Root":
        """From some attributes' values and spreads. The others are fixed at zero."""
        observed, spread = zip(*(free.get(index, (0.0, 0.0)) for index in ROOT_ATTRIBUTES), strict=True)
        return cls(id_, "floor", observed, spread)

    @property
    def top(self) -> float:
        return self.values[FLOOR_LEVEL]

    @property
    def location(self) -> Point:
        return 0.0, 0.0, self.top

    @property
    def direction(self) -> Point:
        return -self.values[SLOPE_X], -self.values[SLOPE_Y], 1.0

    def rise_at(self, node: Node) -> float:
        x, y, _ = node.location
        return self.values[SLOPE_X] * x + self.values[SLOPE_Y] * y


@dataclass(eq=False)
class Patch(Node):
    """A line or a region, labelled as its terminal type. `sight` runs from the `camera` to its middle."""

    TURNS, MOVES = (FIRST_TURN, SECOND_TURN), (LOG_RANGE,)

    camera: Point = (0.0, 0.0, 0.0)
    sight: Point = (1.0, 0.0, 0.0)
    axes: tuple[Point, Point, Point] = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
    reach: float = 0.0

    @property
    def location(self) -> Point:
        (x, y, z), (ahead, left, up), factor = self.camera, self.sight, math.exp(self.values[LOG_RANGE])
        return x + factor * ahead, y + factor * left, z + factor * up

    @property
    def direction(self) -> Point:
        (own, first, second), (_, a, b) = self.axes, self.values
        x, y, z = (own[i] + a * first[i] + b * second[i] for i in range(3))
        length = math.hypot(x, y, z)
        return x / length, y / length, z / length

    @property
    def extent(self) -> float:
        return self.reach

    def turns_towards(self, direction: Point) -> dict[int, float]:
        """Nothing if that is more than 60 degrees from how it was seen."""
        own, first, second = (sum(a * b for a, b in zip(axis, direction, strict=True)) for axis in self.axes)
        return {FIRST_TURN: first / own, SECOND_TURN: second / own} if abs(own) > 0.5 else {}


@dataclass(eq=False)
class Wall(Node):
    """An upright rectangle that turns about `pivot`, its middle."""

    TURNS, MOVES = (YAW,), (SHIFT,)

    pivot: Point = (0.0, 0.0, 0.0)
    half_length: float = math.inf

    @property
    def location(self) -> Point:
        (x, y, z), (cos, sin, _) = self.pivot, self.direction
        return x + self.values[SHIFT] * cos, y + self.values[SHIFT] * sin, z

    @property
    def direction(self) -> Point:
        return math.cos(self.values[YAW]), math.sin(self.values[YAW]), 0.0

    def locate(self, box: "Box") -> tuple[float, float, float, float]:
        """The box's centre in front of the wall and along it, and its reach in those two directions."""
        cos, sin = math.cos(self.values[YAW]), math.sin(self.values[YAW])
        x, y = box.values[X] - self.pivot[0], box.values[Y] - self.pivot[1]
        return x * cos + y * sin - self.values[SHIFT], y * cos - x * sin, *box.reach(self.values[YAW])


@dataclass(eq=False)
class Box(Node):
    """`support` holds it up; None if it hangs on something that is not in the scene."""

    TURNS, MOVES = (YAW,), (X, Y, Z, *LOG_SIZES)

    prior: SizePrior | None = None
    support: "Root | Wall | Box | None" = None

    @property
    def location(self) -> Point:
        return self.values[X], self.values[Y], self.values[Z]

    @property
    def direction(self) -> Point:
        return (
            (0.0, 0.0, 1.0) if self.label == "person" else (math.cos(self.values[YAW]), math.sin(self.values[YAW]), 0.0)
        )

    @property
    def extent(self) -> float:
        return math.hypot(*self.reach(0))

    @property
    def bottom(self) -> float:
        return self.values[Z] - math.exp(self.values[LOG_HEIGHT]) / 2

    @property
    def top(self) -> float:
        return self.values[Z] + math.exp(self.values[LOG_HEIGHT]) / 2

    @property
    def hangs(self) -> bool:
        return not isinstance(self.support, Root | Box)

    def reach(self, yaw: float) -> tuple[float, float]:
        """How far its footprint extends from its centre in a direction, and across that direction."""
        values = self.values
        cos, sin = abs(math.cos(values[YAW] - yaw)), abs(math.sin(values[YAW] - yaw))
        depth, width = math.exp(values[LOG_DEPTH]) / 2, math.exp(values[LOG_WIDTH]) / 2
        return depth * cos + width * sin, depth * sin + width * cos

    def offset_of(self, x: float, y: float) -> tuple[float, float]:
        """A point from its centre, along its own two axes."""
        cos, sin = math.cos(self.values[YAW]), math.sin(self.values[YAW])
        x, y = x - self.values[X], y - self.values[Y]
        return x * cos + y * sin, y * cos - x * sin

    def move(self, distance: float, yaw: float) -> None:
        self.values[X] += distance * math.cos(yaw)
        self.values[Y] += distance * math.sin(yaw)


def attributes(node: Node, *indices: int) -> list[Attribute]:
    return [(node, index) for index in indices]
