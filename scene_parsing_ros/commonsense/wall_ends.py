"""A wall that runs through the middle of a measured piece of furniture has been drawn too far."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scene_parsing_ros.geometry import Array, Cuboid, Plane, unit
from scene_parsing_ros.geometry.labels import WALL_LABELS
from scene_parsing_ros.geometry.plane import floor_of
from scene_parsing_ros.physics.world import WALL_THICKNESS

MIN_OVERLAP = 0.2  # metres; out of a shallower one, the cuboid is moved
MIN_LENGTH = 0.1


def shortened_walls(planes: Sequence[Plane], solids: Sequence[Cuboid]) -> list[Plane]:
    """Each wall keeps its longer part beside such a cuboid, and goes if it has none."""
    up = floor_of(planes).normal
    kept = (_shortened(plane, solids, up) if plane.label in WALL_LABELS else plane for plane in planes)
    return [plane for plane in kept if plane is not None]


def _shortened(wall: Plane, solids: Sequence[Cuboid], up: Array) -> Plane | None:
    along = unit(np.cross(up, wall.normal))
    positions = wall.polygon @ along
    start, end = positions.min(), positions.max()
    for cuboid in solids:
        behind, depth = -wall.distance(cuboid.center), cuboid.reach(wall.normal)
        first, last = cuboid.center @ along + np.array([-1, 1]) * cuboid.reach(along)
        if max(MIN_OVERLAP - depth, 0) < behind < depth + WALL_THICKNESS / 2 and first < end and last > start:
            start, end = (start, first) if first - start > end - last else (last, end)
            if end - start < MIN_LENGTH:
                return None
    return replace(wall, polygon=wall.polygon + np.outer(positions.clip(start, end) - positions, along))
