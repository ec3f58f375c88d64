"""Which cuboids stay put (Du et al., section 3.4)."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from scene_parsing_ros.geometry import Array, Cuboid, Mask, Plane
from scene_parsing_ros.geometry.plane import FLOOR_LABELS, floor_of
from scene_parsing_ros.physics.world import STEPS_PER_SECOND, World

MAX_SHIFT = 0.05
MAX_TURN = math.radians(5)
STEPS_PER_CHECK = 12
REST_SPEED = 0.002  # metres or radians a second
STRIKING_GAP = 0.2  # between bounding circles seen from above, within which a moving box may yet hit a still one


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
        moving = np.maximum(*_change(before, now)) > REST_SPEED * interval / STEPS_PER_SECOND
        if _decided(now[0] @ ground, radii, moving, gone=(shift > 2 * MAX_SHIFT) | (turn > 2 * MAX_TURN)):
            break
    shift, turn = _change(start, now)
    return [bool(stays) for stays in (shift < MAX_SHIFT) & (turn < MAX_TURN)]


def _change(before: tuple[Array, Array], after: tuple[Array, Array]) -> tuple[Array, Array]:
    """Each body's distance and angle between two poses."""
    same_sign = np.copysign(1, (before[1] * after[1]).sum(1, keepdims=True))
    chord = np.linalg.norm(before[1] - same_sign * after[1], axis=1)
    return np.linalg.norm(after[0] - before[0], axis=1), 4 * np.arcsin(chord / 2)


def _decided(positions: Array, radii: Array, moving: Mask, gone: Mask) -> bool:
    """Whether all that still moves has gone too far to return, and is too far from the rest to disturb it.

    A box that topples sweeps out its whole length, hence twice its radius.
    """
    if (moving & ~gone).any():
        return False
    gaps = cdist(positions[moving], positions[~gone]) - 2 * radii[moving, None] - radii[~gone]
    return bool((gaps > STRIKING_GAP).all())
