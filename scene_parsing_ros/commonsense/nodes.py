"""The parse graph's root and terminals (Yu et al., section 3.1), in a frame with z up and the floor near z = 0.

Attributes are plain floats in a list: the chain changes one at a time, where numpy would be ten times slower.
"""

import math
from dataclasses import dataclass, field

from scene_parsing_ros.commonsense.priors import SizePrior

Point = tuple[float, float, float]

# A box's attributes. LEAN is the angle between its most nearly vertical axis and the vertical.
X, Y, Z, YAW, LOG_DEPTH, LOG_WIDTH, LOG_HEIGHT, LEAN = range(8)
LOG_SIZES = (LOG_DEPTH, LOG_WIDTH, LOG_HEIGHT)
FOOTPRINT = (X, Y, YAW, LOG_DEPTH, LOG_WIDTH)
LEVELS = (Z, LOG_HEIGHT)
# A wall's are YAW, the direction of its normal, and SHIFT along that normal.
SHIFT = 0
# The root's. Every length in the graph is multiplied by exp(LOG_SCALE) to give metres.
LOG_SCALE, FLOOR_LEVEL = range(2)


@dataclass(eq=False)
class Node:
    """`observed` are the attributes as given, and `spread` their standard deviations. One of spread 0 is fixed."""

    id: str
    label: str
    observed: tuple[float, ...]
    spread: tuple[float, ...]
    score: float = 1.0
    values: list[float] = field(init=False)

    def __post_init__(self) -> None:
        self.values = list(self.observed)


Attribute = tuple[Node, int]


@dataclass(eq=False)
class Root(Node):
    """The camera's attributes: the scale of what it sees, and the floor's level below it. It stands for the floor."""

    @property
    def top(self) -> float:
        return self.values[FLOOR_LEVEL]


@dataclass(eq=False)
class Wall(Node):
    """An upright rectangle that turns about `pivot`, its middle."""

    pivot: Point = (0.0, 0.0, 0.0)
    half_length: float = math.inf

    def locate(self, box: "Box") -> tuple[float, float, float, float]:
        """The box's centre in front of the wall and along it, and its reach in those two directions."""
        cos, sin = math.cos(self.values[YAW]), math.sin(self.values[YAW])
        x, y = box.values[X] - self.pivot[0], box.values[Y] - self.pivot[1]
        return x * cos + y * sin - self.values[SHIFT], y * cos - x * sin, *box.reach(self.values[YAW])


@dataclass(eq=False)
class Box(Node):
    """`support` holds it up; None if it hangs on something that is not in the scene."""

    prior: SizePrior | None = None
    support: "Root | Wall | Box | None" = None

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
