"""Where cameras stand in a room, and what they look at."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from scene_parsing_ros.geometry import Array, Camera
from scene_parsing_ros.learning.recipe import INDOOR_LABELS
from scene_parsing_ros.synthetic.room import Room

WIDTH, HEIGHT = 512, 384
BODY_FROM_OPTICAL = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])
FOV_DEGREES = (45.0, 110.0)
HEIGHTS = (0.15, 1.8)
CLEARANCE = 0.25
TRIES = 30


@dataclass(frozen=True, eq=False)
class Viewpoint:
    camera: Camera
    position: Array
    room_from_camera: Array

    @classmethod
    def looking(cls, fov_degrees: float, position: Array, yaw: float, pitch_down: float, roll: float) -> "Viewpoint":
        rotation = Rotation.from_euler("ZYX", [yaw, pitch_down, roll]).as_matrix() @ BODY_FROM_OPTICAL
        return cls(Camera.from_fov(WIDTH, HEIGHT, fov_degrees), position, rotation)


def is_free(room: Room, position: Array) -> bool:
    inside = (position[:2] > CLEARANCE).all() and (position[:2] < room.size[:2] - CLEARANCE).all()
    return bool(inside) and not any(piece.cuboid.contains(position, CLEARANCE) for piece in room.obstacles)


def _subjects(room: Room) -> list[Array]:
    furniture = set(INDOOR_LABELS) - {"door", "window"}
    return [piece.cuboid.center for piece in room.pieces if piece.cuboid.label in furniture] or [room.size / 2]


def furniture_middle(room: Room) -> Array:
    return np.mean(_subjects(room), axis=0)


def random_viewpoint(room: Room, heights: tuple[float, float] | None = None) -> Viewpoint:
    """Roughly towards some furniture. Half are like a hand-held camera; the rest span all lenses and heights."""
    random = room.random
    fov = random.uniform(52, 72) if random.random() < 0.55 else random.uniform(*FOV_DEGREES)
    height = random.uniform(
        *heights or ((1.05, 1.6) if random.random() < 0.5 else (0.15, 0.5) if random.random() < 0.4 else HEIGHTS)
    )
    subjects = _subjects(room)
    for _ in range(TRIES):
        subject = subjects[random.integers(len(subjects))]
        position = np.append(random.uniform(CLEARANCE, room.size[:2] - CLEARANCE), height)
        x, y, z = subject - position
        if is_free(room, position) and math.hypot(x, y) > min(1.7, room.size[:2].min() / 2):
            break
    yaw = math.atan2(y, x) + random.normal(0, math.radians(fov) / 4.5)
    pitch_down = 0.7 * math.atan2(-z, math.hypot(x, y)) + random.normal(0.02, 0.1)
    return Viewpoint.looking(fov, position, yaw, pitch_down, random.normal(0, 0.025 if random.random() < 0.8 else 0.12))


def corner_viewpoint(room: Room) -> Viewpoint:
    """At eye level, from the free corner that is furthest from the furniture, towards the middle of it."""
    middle = furniture_middle(room)
    corners = [np.array([x, y, 1.4]) for x in (0.4, room.size[0] - 0.4) for y in (0.4, room.size[1] - 0.4)]
    position = max(corners, key=lambda corner: (is_free(room, corner), float(np.linalg.norm(corner - middle))))
    x, y, _ = middle - position
    return Viewpoint.looking(66, position, math.atan2(y, x), math.radians(12), 0)
