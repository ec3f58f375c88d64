"""Cuboids, planes, lines and regions as the graph's nodes, and back. All are in the floor's frame."""

import math
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from scene_parsing_ros.commonsense.evidence import UNKNOWN_POSITION_STD, Evidence
from scene_parsing_ros.commonsense.knowledge import Knowledge
from scene_parsing_ros.commonsense.nodes import (
    LEAN,
    LOG_DEPTH,
    LOG_HEIGHT,
    LOG_RANGE,
    SHIFT,
    YAW,
    Box,
    Patch,
    Point,
    Wall,
    X,
    Z,
)
from scene_parsing_ros.geometry import Array, Cuboid, Plane, unit, yaw_rotation
from scene_parsing_ros.geometry.elements import Element
from scene_parsing_ros.geometry.labels import WALL_LABELS
from scene_parsing_ros.geometry.outlines import along

MAX_WALL_LEAN = 0.2  # the sine, beyond which a wall is a slope and is left as it is
NO_LEAN = 1e-6


def _standing_axes(cuboid: Cuboid) -> Array:
    """The quarter turn that relabels a cuboid's axes so that z is the one most nearly up. It may lie on its side."""
    vertical = int(np.abs(cuboid.rotation[2]).argmax())
    sign = math.copysign(1, cuboid.rotation[2, vertical])
    return np.roll(np.eye(3), vertical + 1, axis=0) * (1, sign, sign)


def _lean(up: Array) -> Array:
    """The rotation vector that takes the vertical to a box's own up."""
    return unit([-up[1], up[0], 0]) * math.atan2(math.hypot(up[0], up[1]), up[2])


def box_of(cuboid: Cuboid, evidence: Evidence, knowledge: Knowledge) -> Box:
    axes = _standing_axes(cuboid)
    rotation, size = cuboid.rotation @ axes, cuboid.size @ np.abs(axes)
    turn = _lean(rotation[:, 2])
    lean = math.hypot(*turn)
    front = Rotation.from_rotvec(-turn).apply(rotation[:, 0]) if lean > NO_LEAN else rotation[:, 0]
    std = cuboid.position_std or UNKNOWN_POSITION_STD
    observed = (
        *cuboid.center.tolist(),
        math.atan2(front[1], front[0]),
        *np.log(size).tolist(),
        lean * (lean > NO_LEAN),
    )
    spread = (std, std, std, evidence.yaw, *evidence.log_size, evidence.lean * (lean > NO_LEAN))
    prior = knowledge.sizes.get(cuboid.label) if axes[2, 2] else None
    return Box(cuboid.id, cuboid.label, observed, spread, cuboid.score, prior)


def cuboid_of(box: Box, given: Cuboid) -> Cuboid:
    """`given` with the box's attributes and support."""
    axes, rotation = _standing_axes(given), yaw_rotation(box.values[YAW])
    if box.values[LEAN]:
        about = unit(_lean(given.rotation @ axes[:, 2]))
        rotation = Rotation.from_rotvec(about * box.values[LEAN]).as_matrix() @ rotation
    return replace(
        given,
        center=np.array(box.values[X : Z + 1]),
        size=np.abs(axes) @ np.exp(box.values[LOG_DEPTH : LOG_HEIGHT + 1]),
        rotation=rotation @ axes.T,
        support=box.support.id if box.support else "",
    )


def is_upright_wall(plane: Plane) -> bool:
    return plane.label in WALL_LABELS and abs(plane.normal[2]) < MAX_WALL_LEAN


def wall_of(plane: Plane, evidence: Evidence) -> Wall:
    middle, half_length = -plane.offset * plane.normal, math.inf
    if len(plane.polygon) >= 3:
        direction = unit(along(plane))
        positions, mean = plane.polygon @ direction, plane.polygon.mean(0)
        middle = mean - plane.distance(mean) * plane.normal
        middle += direction * ((positions.min() + positions.max()) / 2 - mean @ direction)
        half_length = float(np.ptp(positions)) / 2
    observed, spread = [0.0] * (YAW + 1), [0.0] * (YAW + 1)
    observed[YAW] = math.atan2(plane.normal[1], plane.normal[0])
    spread[SHIFT], spread[YAW] = evidence.wall_shift * math.hypot(*middle[:2]), evidence.wall_yaw
    x, y, z = middle.tolist()
    return Wall(plane.id, "wall", tuple(observed), tuple(spread), plane.score, (x, y, z), half_length)


def plane_of(wall: Wall, given: Plane) -> Plane:
    """`given`, turned and shifted as the wall is."""
    turn, pivot = yaw_rotation(wall.values[YAW] - wall.observed[YAW]), np.array(wall.pivot)
    return given.transformed(turn, pivot - turn @ pivot + wall.values[SHIFT] * (turn @ given.normal))


def patch_of(element: Element, camera: Point) -> Patch:
    spread, sight = (element.log_range_std, *element.turn_stds), tuple((element.point - camera).tolist())
    own, first, second = map(tuple, element.axes.T.tolist())
    placed = camera, sight, (own, first, second), element.extent
    return Patch(element.id, element.terminal, (0.0, 0.0, 0.0), spread, element.score, *placed)


def element_of(patch: Patch, given: Element) -> Element:
    """`given`, moved and turned as the patch is."""
    direction = np.array(patch.direction)
    first = unit(np.cross(given.axes[:, 2], direction))
    axes, extent = np.column_stack([direction, first, np.cross(direction, first)]), given.extent
    return replace(given, point=np.array(patch.location), axes=axes, extent=extent * math.exp(patch.values[LOG_RANGE]))
