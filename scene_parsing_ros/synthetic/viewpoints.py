"""Where cameras stand in a room, and what they look at."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from scene_parsing_ros.geometry import Array, Camera
from scene_parsing_ros.geometry.labels import INDOOR_LABELS
from scene_parsing_ros.geometry.transforms import BODY_FROM_OPTICAL
from scene_parsing_ros.synthetic.room import Room
from scene_parsing_ros.synthetic.streets import Street

WIDTH, HEIGHT = 512, 384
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


def street_viewpoint(street: Street, heights: tuple[float, float] | None = None) -> Viewpoint:
    """From a car's roof, from a robot on the pavement, or in the hand. A few look at the sky."""
    random, kind = street.random, str(street.random.choice(["car", "robot", "hand"], p=[0.45, 0.3, 0.25]))
    fov = random.uniform(*{"car": (30, 70), "robot": (55, 110), "hand": (40, 75)}[kind])
    height = random.uniform(*heights or {"car": (1.15, 1.9), "robot": (0.3, 1.2), "hand": (1.4, 1.8)}[kind])
    for _ in range(TRIES):
        aside = (
            random.uniform(0, street.kerb - 1) if kind == "car" else random.uniform(street.kerb - 1, street.kerb + 2)
        )
        position = np.array([random.uniform(-6, 8), aside * random.choice([-1, 1]), height])
        if not any(piece.cuboid.contains(position, 0.5 if kind != "car" else 1.2) for piece in street.pieces[1:]):
            break
    yaw = random.normal(0, {"car": 0.25, "robot": 0.5, "hand": 0.9}[kind])
    pitch_down = random.normal(*{"car": (0, 0.04), "robot": (0, 0.1), "hand": (-0.1, 0.14)}[kind])
    pitch_down -= 1.1 * (random.random() < 0.02)
    return Viewpoint.looking(fov, position, yaw, pitch_down, random.normal(0, 0.015 if kind == "car" else 0.035))


def corner_viewpoint(room: Room) -> Viewpoint:
    """At eye level, from the free corner that is furthest from the furniture, towards the middle of it."""
    middle = furniture_middle(room)
    corners = [np.array([x, y, 1.4]) for x in (0.4, room.size[0] - 0.4) for y in (0.4, room.size[1] - 0.4)]
    position = max(corners, key=lambda corner: (is_free(room, corner), float(np.linalg.norm(corner - middle))))
    x, y, _ = middle - position
    return Viewpoint.looking(66, position, math.atan2(y, x), math.radians(12), 0)
