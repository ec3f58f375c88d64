"""A room, and the rules for where a piece may go in it. Its frame has z up and the floor at z = 0."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import shapely

from scene_parsing_ros.geometry import Array, Cuboid, Plane, yaw_rotation
from scene_parsing_ros.synthetic.materials import Paint
from scene_parsing_ros.synthetic.meshes import Mesh

TRIES = 12


@dataclass(frozen=True, eq=False)
class Design:
    """A piece that is not placed yet. `label` is its pixels' class; paints go to its larger parts in turn."""

    label: str
    mesh: Mesh
    size: Array
    paints: tuple[Paint, ...] = ()

    def at(self, x: float, y: float, yaw: float, elevation: float = 0.0) -> "Piece":
        center = np.array([x, y, elevation + self.size[2] / 2])
        return Piece(self, Cuboid(self.label, center, self.size, yaw_rotation(yaw)))

    def beside(self, other: "Piece", ahead: float, left: float, turn: float = 0.0, elevation: float = 0.0) -> "Piece":
        """Placed from `other`'s centre, along its axes."""
        x, y, _ = other.cuboid.center + other.cuboid.rotation @ [ahead, left, 0]
        return self.at(x, y, other.yaw + turn, elevation)


@dataclass(frozen=True, eq=False)
class Piece:
    design: Design
    cuboid: Cuboid

    @property
    def yaw(self) -> float:
        return math.atan2(self.cuboid.rotation[1, 0], self.cuboid.rotation[0, 0])

    @cached_property
    def levels(self) -> tuple[float, float]:
        heights = self.cuboid.corners[:, 2]
        return heights.min(), heights.max()

    @cached_property
    def footprint(self) -> shapely.Polygon:
        return shapely.multipoints(self.cuboid.corners[:, :2]).convex_hull


@dataclass(eq=False)
class Room:
    """A box from the origin to `size`. `pieces` is all that is drawn; others must keep clear of the `obstacles`."""

    size: Array
    random: np.random.Generator
    pieces: list[Piece] = field(default_factory=list)
    planes: list[Plane] = field(default_factory=list)
    obstacles: list[Piece] = field(default_factory=list)

    def add(self, piece: Piece, *, under: Piece | None = None) -> Piece | None:
        """The piece, if it fits. It may overlap the piece that it is tucked `under`."""
        footprint, (bottom, top) = piece.footprint, piece.levels
        low_x, low_y, high_x, high_y = footprint.bounds
        if min(low_x, low_y) < -1e-6 or (np.array([high_x, high_y, top]) > self.size + 1e-6).any():
            return None
        for other in self.obstacles:
            level = bottom < other.levels[1] - 1e-6 and other.levels[0] < top - 1e-6
            if other is not under and level and footprint.intersects(other.footprint):
                return None
        return self.put(piece)

    def put(self, piece: Piece) -> Piece:
        self.pieces.append(piece)
        self.obstacles.append(piece)
        return piece

    def against_wall(self, design: Design, elevation: float = 0.0, gap: float = 0.08) -> Piece | None:
        """With its back to a wall; often in a corner."""
        for _ in range(TRIES):
            quarter = int(self.random.integers(4))
            depth, width = self.size[[quarter % 2, 1 - quarter % 2]]
            slack = max(width - design.size[1] - 0.02, 0) / 2
            local = [
                (design.size[0] - depth) / 2 + self.random.uniform(0, gap),
                slack * self.random.uniform(-1.2, 1.2),
                0,
            ]
            local[1] = np.clip(local[1], -slack, slack)
            x, y, _ = self.size / 2 + yaw_rotation(quarter * math.pi / 2) @ local
            if piece := self.add(design.at(x, y, quarter * math.pi / 2, elevation)):
                return piece
        return None

    def anywhere(self, design: Design, margin: float = 0.3, squared: float = 0.0) -> Piece | None:
        """On the floor, with the chance `squared` of being parallel to the walls."""
        for _ in range(TRIES):
            x, y = self.size[:2] / 2 + (self.size[:2] / 2 - margin).clip(min=0) * self.random.uniform(-1, 1, 2)
            parallel = self.random.integers(4) * math.pi / 2 + self.random.normal(0, 0.02)
            yaw = parallel if self.random.random() < squared else self.random.uniform(0, 2 * math.pi)
            if piece := self.add(design.at(x, y, yaw)):
                return piece
        return None

    def on_top(self, design: Design, base: Piece, level: float | None = None) -> Piece | None:
        """On `base`'s top, or at a `level` within its box, such as a mattress's."""
        ahead, left = (base.cuboid.size[:2] - design.size[:2]).clip(min=0) * self.random.uniform(-0.45, 0.45, 2)
        elevation = base.levels[1] if level is None else level
        return self.add(design.beside(base, ahead, left, self.random.normal(0, 0.4), elevation), under=base)
