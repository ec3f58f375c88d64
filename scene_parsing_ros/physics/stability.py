"""Which cuboids stay put (Du et al., section 3.4)."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from scene_parsing_ros.geometry import Array, Cuboid, Mask, Plane
from scene_parsing_ros.geometry.labels import FLOOR_LABELS
from scene_parsing_ros.geometry.plane import floor_of
from scene_parsing_ros.physics.world import STEPS_PER_SECOND, World

MAX_SHIFT = 0.05
MAX_TURN = math.radians(5)
STEPS_PER_CHECK = 12
GONE = 1.3  # times the limits above
REST_SPEED = 0.02  # metres or radians a second
STRIKING_SPEED = 1.0  # a box that has gone and moves slower than this is only coming to rest


@dataclass(frozen=True)
class Protocol:
    """How long to simulate at most, and whether to stop as soon as the verdicts are known."""

    seconds: float = 5.0
    early_exit: bool = True


DEFAULT_PROTOCOL = Protocol()
PAPER_PROTOCOL = Protocol(seconds=50.0, early_exit=False)


def stability_score(verdicts: Sequence[bool]) -> float:
    """The share of stable cuboids. A scene with none has nothing to fall."""
    return sum(verdicts) / len(verdicts) if verdicts else 1.0


def simulate(
    world: World,
    cuboids: Sequence[Cuboid],
    planes: Sequence[Plane],
    *,
    fixed: Collection[int] = (),
    overlapping: Collection[tuple[int, int]] = (),
    protocol: Protocol = DEFAULT_PROTOCOL,
) -> list[bool]:
    """Whether each cuboid ends within 5 cm and 5 degrees of its start, with gravity against the floor's normal.

    `fixed` cuboids hang where they are, and `overlapping` pairs pass through each other; both go by index.
    """
    floor = floor_of(planes)
    if len(fixed) == len(cuboids):
        return [True] * len(cuboids)
    world.reset(floor)
    for plane in planes:
        if plane.label not in FLOOR_LABELS:
            world.add_wall(plane)
    bodies = [world.add_box(cuboid, fixed=index in fixed) for index, cuboid in enumerate(cuboids)]
    for first, second in overlapping:
        world.let_overlap(bodies[first], bodies[second])

    radii = np.array([np.linalg.norm(cuboid.size) / 2 for cuboid in cuboids])
    ground = floor.basis
    start = now = world.poses(bodies)
    steps = round(protocol.seconds * STEPS_PER_SECOND)
    interval = STEPS_PER_CHECK if protocol.early_exit else steps
    for _ in range(0, steps, interval):
        world.run(interval)
        before, now = now, world.poses(bodies)
        shift, turn = _change(start, now)
        speed = np.maximum(*_change(before, now)) * STEPS_PER_SECOND / interval
        if _decided(now[0] @ ground, radii, speed, gone=(shift > GONE * MAX_SHIFT) | (turn > GONE * MAX_TURN)):
            break
    shift, turn = _change(start, now)
    return [bool(stays) for stays in (shift < MAX_SHIFT) & (turn < MAX_TURN)]


def _change(before: tuple[Array, Array], after: tuple[Array, Array]) -> tuple[Array, Array]:
    """Each body's distance and angle between two poses."""
    same_sign = np.copysign(1, (before[1] * after[1]).sum(1, keepdims=True))
    chord = np.linalg.norm(before[1] - same_sign * after[1], axis=1)
    return np.linalg.norm(after[0] - before[0], axis=1), 4 * np.arcsin(chord / 2)


def _decided(positions: Array, radii: Array, speed: Array, gone: Mask) -> bool:
    """Whether each box is at rest or has gone too far to return, and none of those is about to strike the others.

    `positions` are as seen from above, since a box may fall on another from any height.
    """
    if (speed[~gone] > REST_SPEED).any():
        return False
    striking = speed > STRIKING_SPEED
    return bool((cdist(positions[striking], positions[~gone]) > radii[striking, None] + radii[~gone]).all())
