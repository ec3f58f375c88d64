"""The likelihood (Yu et al., equation 5): how far each attribute may move from what was seen. And type-I sizes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from scene_parsing_ros.commonsense.nodes import (
    FOOTPRINT,
    LEVELS,
    LOG_DEPTH,
    LOG_HEIGHT,
    LOG_SCALE,
    LOG_SIZES,
    LOG_WIDTH,
    Box,
    Node,
    Point,
    Root,
    X,
    Y,
    Z,
    attributes,
)
from scene_parsing_ros.commonsense.priors import SizePrior
from scene_parsing_ros.commonsense.terms import Term, softened
from scene_parsing_ros.geometry import Array
from scene_parsing_ros.geometry.labels import MOVING_LABELS

UNKNOWN_POSITION_STD = 0.1
POINT_STD = 0.06


@dataclass(frozen=True)
class Evidence:
    """Standard deviations of what is given. The defaults suit anyone's cuboids; 0 fixes a quantity."""

    from_camera: bool = False  # whether a camera at the origin saw it all
    unseen_walls: bool = False  # whether something may hang on a wall that is not among the planes
    loose_wall_ends: bool = False  # whether a wall's extent is less sure than a cuboid's place
    log_scale: float = 0.0
    floor_level: float = 0.0
    ground_slope: float = 0.0  # radians; where it is not 0, the ground is also uneven
    wall_shift: float = 0.0  # as a share of the wall's range
    wall_yaw: float = 0.0
    # A centre's, as multiples of its `position_std`: along the line of sight, sideways, and across both.
    center: Point = (1.0, 1.0, 1.0)
    log_size: Point = (0.075, 0.075, 0.075)
    size_prior_share: float = 1.0  # less for a network that has learnt usual sizes, or they would count twice
    size_follows_range: float = 0.0  # 1 where what is further than it seemed must also be larger
    yaw: float = 0.05
    lean: float = 0.2
    points: Mapping[str, Array] = field(default_factory=dict)  # measured on each cuboid, by id
    outlines: Mapping[str, Array] = field(default_factory=dict)  # the rays through its 2D box's top and bottom

    def of(self, label: str) -> "Evidence":
        """A person's or a vehicle's size is told by its class, whatever its range turns out to be."""
        return replace(self, **MOVING) if self.from_camera and label in MOVING_LABELS else self


MONOCULAR = Evidence(
    from_camera=True,
    unseen_walls=True,
    log_scale=0.06,
    floor_level=0.1,
    wall_shift=0.08,
    wall_yaw=0.06,
    center=(0.7, 0.5, 0.4),
    log_size=(0.1, 0.1, 0.15),
    size_prior_share=0.3,
    size_follows_range=1.0,
    yaw=0.12,
)
WITH_DEPTH = replace(
    MONOCULAR,
    loose_wall_ends=True,
    log_scale=0.0,
    floor_level=0.02,
    wall_shift=0.003,
    wall_yaw=0.005,
    center=(1.0, 1.0, 0.5),
    log_size=(0.3, 0.3, 0.15),  # the seen faces are measured, and the hidden ones a guess
    size_follows_range=0.0,
)
OUTDOORS: dict[str, Any] = {"loose_wall_ends": True, "log_scale": 0.15, "ground_slope": 0.012, "wall_shift": 0.12}
MOVING: dict[str, Any] = {
    "center": (1.5, 0.2, 0.3),
    "log_size": (0.08, 0.06, 0.06),
    "size_prior_share": 0.5,
    "size_follows_range": 0.0,
}


class Observed(Term):
    """Independent normals about the observed values."""

    def __init__(self, node: Node, indices: Sequence[int]) -> None:
        super().__init__(attributes(node, *indices))

    def residuals(self) -> Sequence[float]:
        return [(node.values[index] - node.observed[index]) / node.spread[index] for node, index in self.reads]


class ObservedBox(Term):
    """A normal that is longest along the line of sight, where a nearer box is also a smaller one."""

    def __init__(self, box: Box, camera: Point, position_std: float, evidence: Evidence) -> None:
        super().__init__(attributes(box, X, Y, Z, *LOG_SIZES))
        x, y, z = (seen - origin for seen, origin in zip(box.observed, camera, strict=False))
        bearing, elevation = (math.atan2(y, x), math.atan2(z, math.hypot(x, y))) if evidence.from_camera else (0, 0)
        self._turn = math.cos(bearing), math.sin(bearing), math.cos(elevation), math.sin(elevation)
        self._growth = evidence.size_follows_range / max(math.hypot(x, y, z), 0.5)
        self._box, self._stds = box, [position_std * share for share in evidence.center]

    def residuals(self) -> Sequence[float]:
        values, observed, spread = self._box.values, self._box.observed, self._box.spread
        cos, sin, level, rise = self._turn
        x, y, z = values[X] - observed[X], values[Y] - observed[Y], values[Z] - observed[Z]
        ahead = x * cos + y * sin
        further = ahead * level + z * rise
        return [
            further / self._stds[0],
            (y * cos - x * sin) / self._stds[1],
            (z * level - ahead * rise) / self._stds[2],
            *((values[side] - observed[side] - further * self._growth) / spread[side] for side in LOG_SIZES),
        ]


class EnclosesPoints(Term):
    """The distance by which each point that a depth sensor measured on an object lies outside its box."""

    one_sided = True

    def __init__(self, box: Box, points: Sequence[Point]) -> None:
        super().__init__(attributes(box, *FOOTPRINT, *LEVELS))
        self._box, self._points = box, points

    def residuals(self) -> Sequence[float]:
        box, outside = self._box, []
        depth, width, height = (math.exp(box.values[side]) / 2 for side in LOG_SIZES)
        for x, y, z in self._points:
            ahead, left = box.offset_of(x, y)
            outside.append(max(abs(ahead) - depth, abs(left) - width, abs(z - box.values[Z]) - height, 0))
        return [softened(distance / POINT_STD) for distance in outside]


class UsualSize(Term):
    """Type I: log(size * scale / median) / std for each side. Through the scale, known sizes correct the scene."""

    def __init__(self, box: Box, prior: SizePrior, root: Root, weight: float) -> None:
        super().__init__([*attributes(box, *LOG_SIZES), (root, LOG_SCALE)])
        deep = box.observed[LOG_DEPTH] > box.observed[LOG_WIDTH]
        sides = {LOG_DEPTH: prior.long if deep else prior.short, LOG_WIDTH: prior.short if deep else prior.long}
        self._sides = [(i, math.log(s.median), s.log_std) for i, s in (sides | {LOG_HEIGHT: prior.height}).items()]
        self._box, self._root, self._gain = box, root, math.sqrt(weight)

    def residuals(self) -> Sequence[float]:
        values, log_scale = self._box.values, self._root.values[LOG_SCALE]
        return [self._gain * softened((values[side] + log_scale - mean) / std) for side, mean, std in self._sides]
