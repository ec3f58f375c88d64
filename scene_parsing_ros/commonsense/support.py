"""What holds each cuboid up, and which may overlap."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from scene_parsing_ros.commonsense.knowledge import Knowledge
from scene_parsing_ros.geometry import Array, Cuboid, Plane
from scene_parsing_ros.geometry.labels import WALL_LABELS
from scene_parsing_ros.geometry.plane import floor_of

WALL_REACH = 0.35  # metres between a wall and what hangs on it
HANGING_HEIGHT = 0.35  # what may hang, and is lower than this, stands on the floor
STACKING_GAP = 0.15


def with_supports(
    cuboids: Sequence[Cuboid], planes: Sequence[Plane], knowledge: Knowledge, *, unseen_walls: bool, alone: bool = False
) -> list[Cuboid]:
    """Each cuboid with the id of its likeliest support. If `alone`, only planes can be supports.

    With `unseen_walls`, what may hang and has no wall near it is taken to hang on one, and gets no id.
    """
    if not cuboids:
        return []
    floor = floor_of(planes)
    centers = np.array([cuboid.center for cuboid in cuboids])
    middles, halves = floor.distance(centers), np.array([cuboid.reach(floor.normal) for cuboid in cuboids])
    bottoms, tops = middles - halves, middles + halves
    solid = np.array([knowledge.is_solid(cuboid.label) and not alone for cuboid in cuboids])

    def support(index: int) -> str:
        cuboid, prior = cuboids[index], knowledge.sizes.get(cuboids[index].label)
        stands, hangs = (prior.stands, prior.hangs) if prior else (True, False)
        gaps = np.abs(tops - bottoms[index])
        reach = min(STACKING_GAP + cuboid.position_std, bottoms[index] / 2) if prior else bottoms[index]
        bases = np.flatnonzero((gaps < reach) & (middles < middles[index]) & (tops < middles[index]) & solid)
        for base in bases[np.argsort(gaps[bases])] if stands and solid[index] else ():
            if cuboids[base].contains(cuboid.center + (middles[base] - middles[index]) * floor.normal):
                return cuboids[base].id
        if not hangs or (stands and bottoms[index] < HANGING_HEIGHT):
            return floor.id
        walls = [(abs(wall.distance(cuboid.center)) - cuboid.reach(wall.normal), wall) for wall in planes]
        near = [
            (gap, wall.id)
            for gap, wall in walls
            if wall.label in WALL_LABELS and gap < WALL_REACH + cuboid.position_std
        ]
        return min(near)[1] if near else "" if unseen_walls or not stands else floor.id

    return [replace(cuboid, support=support(index)) for index, cuboid in enumerate(cuboids)]


def neighbours(cuboids: Sequence[Cuboid], margin: float) -> list[tuple[int, int]]:
    """The pairs of indices whose bounding spheres are less than `margin` apart."""
    centers = np.reshape([cuboid.center for cuboid in cuboids], (-1, 3))
    radii = np.array([np.linalg.norm(cuboid.size) / 2 for cuboid in cuboids])
    close = np.triu(cdist(centers, centers) < radii + radii[:, None] + margin, 1)
    return [(first, second) for first, second in np.argwhere(close).tolist()]


def tucked(first: Cuboid, second: Cuboid, up: Array, knowledge: Knowledge) -> bool:
    """Whether one is a chair and the other a table that it may be pushed under, backrest and all."""
    return any(
        (prior := knowledge.sizes.get(chair.label)) is not None
        and table.label in prior.tucks_under
        and (chair.center - table.center) @ up < chair.reach(up)
        for chair, table in ((first, second), (second, first))
    )
