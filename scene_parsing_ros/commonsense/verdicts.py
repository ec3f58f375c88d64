"""Bullet's verdicts on a room as people furnish it: chairs may be tucked in, and attached things hang."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from scene_parsing_ros.commonsense.knowledge import Knowledge
from scene_parsing_ros.commonsense.support import neighbours, tucked
from scene_parsing_ros.geometry import Cuboid, Plane
from scene_parsing_ros.geometry.labels import WALL_LABELS
from scene_parsing_ros.geometry.plane import floor_of
from scene_parsing_ros.physics.stability import DEFAULT_PROTOCOL, Protocol, simulate
from scene_parsing_ros.physics.world import World

SLIDING_MARGIN = 0.5


def with_verdicts(
    world: World,
    cuboids: Sequence[Cuboid],
    planes: Sequence[Plane],
    knowledge: Knowledge,
    *,
    alone: bool = False,
    protocol: Protocol = DEFAULT_PROTOCOL,
) -> list[Cuboid]:
    """The cuboids, which already name their supports, with `stable` set. If `alone`, each meets only the planes."""
    solids = [cuboid for cuboid in cuboids if knowledge.is_solid(cuboid.label)]
    hung_from = {"", *(plane.id for plane in planes if plane.label in WALL_LABELS)}
    fixed = {index for index, cuboid in enumerate(solids) if cuboid.support in hung_from}
    up = floor_of(planes).normal
    if alone:
        overlapping = list(itertools.combinations(range(len(solids)), 2))
    else:
        pairs = neighbours(solids, SLIDING_MARGIN)
        overlapping = [(a, b) for a, b in pairs if tucked(solids[a], solids[b], up, knowledge)]
    verdicts = simulate(world, solids, planes, fixed=fixed, overlapping=overlapping, protocol=protocol)
    stable = dict(zip(solids, verdicts, strict=True))
    return [replace(cuboid, stable=stable.get(cuboid, True)) for cuboid in cuboids]
