"""The energy leaves gaps and overlaps of a few centimetres. Bullet allows none, so close them exactly."""

import math
from collections.abc import Sequence

from scene_parsing_ros.commonsense.graph import ParseGraph
from scene_parsing_ros.commonsense.nodes import LEAN, LOG_DEPTH, LOG_HEIGHT, YAW, Box, Root, X, Y, Z
from scene_parsing_ros.commonsense.relations import QUARTER, Apart, BoxesApart

CLEARANCE = 0.002
SWEEPS = 24
PUSHING_SWEEPS = 4  # after these, a box that is wedged in is trimmed too
LEAST_SHARE = 0.5  # of a side as it was given, that trimming leaves
MAX_OFF_CENTER = 0.7  # of a support's half side
LEVEL_TOLERANCE = 1e-4


def settle(graph: ParseGraph, apart: Sequence[Apart], ceiling: float) -> None:
    """Stand every box on its support and clear of the rest, in place."""
    ordered = sorted(graph.boxes, key=_stack_height)
    for sweep in range(SWEEPS):
        for box in ordered:
            _stand(box, graph.root, ceiling)
        if not sum(_separate(term, trim=sweep >= PUSHING_SWEEPS) for term in apart):
            break


def steady(box: Box) -> None:
    """For a box that fell in Bullet: put it over the middle of what it stands on."""
    if isinstance(box.support, Box):
        box.values[X], box.values[Y] = box.support.values[X], box.support.values[Y]


def _stack_height(box: Box) -> int:
    height = 0
    while isinstance(box.support, Box):
        box, height = box.support, height + 1
    return height


def _set_levels(box: Box, bottom: float, top: float) -> None:
    box.values[Z], box.values[LOG_HEIGHT] = (bottom + top) / 2, math.log(top - bottom)


def _stand(box: Box, floor: Root, ceiling: float) -> None:
    base, height = box.support, box.top - box.bottom
    bottom = base.top if isinstance(base, Root | Box) else max(box.bottom, floor.top)
    room = ceiling - CLEARANCE - bottom
    _set_levels(box, bottom, bottom + (room if LEAST_SHARE * height < room < height else height))
    box.values[LEAN] = 0.0
    if isinstance(base, Box):
        for axis, offset in enumerate(base.offset_of(box.values[X], box.values[Y])):
            excess = abs(offset) - MAX_OFF_CENTER * math.exp(base.values[LOG_DEPTH + axis]) / 2
            box.move(-math.copysign(max(excess, 0), offset), base.values[YAW] + axis * QUARTER)


def _separate(term: Apart, trim: bool) -> bool:
    """Whether the two overlapped. The less certain box gives way more, and a wall not at all."""
    depth, direction = term.way_out()
    if depth <= 0:
        return False
    shares = [(term.box, 1.0, direction)]
    if isinstance(term, BoxesApart):
        shared_height = term.shared_height()
        if shared_height < LEVEL_TOLERANCE:
            return False
        upper = max(term.box, term.other, key=lambda box: box.values[Z])
        if upper.hangs and shared_height < depth:
            upper.values[Z] += shared_height + CLEARANCE
            return True
        share = term.box.spread[X] ** 2 / (term.box.spread[X] ** 2 + term.other.spread[X] ** 2)
        shares = [(term.box, share, direction), (term.other, 1 - share, direction + math.pi)]
    for box, share, yaw in shares:
        distance = share * (depth + CLEARANCE)
        box.move(distance - (_trim(box, distance, yaw) if trim else 0), yaw)
    return True


def _trim(box: Box, distance: float, yaw: float) -> float:
    """Take back the face that is most against `yaw`, and return how much of `distance` that makes up."""
    quarter = round((yaw - box.values[YAW]) / QUARTER)
    side, outward = LOG_DEPTH + quarter % 2, box.values[YAW] + quarter * QUARTER
    length, cos = math.exp(box.values[side]), math.cos(yaw - outward)
    cut = max(min(distance / cos, length - LEAST_SHARE * math.exp(box.observed[side])), 0)
    box.values[side] = math.log(length - cut)
    box.move(cut / 2, outward)
    return cut * cos
