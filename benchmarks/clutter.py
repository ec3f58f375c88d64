"""Seeded scenes of boxes that float, sink and intersect, at any size."""

import math

import numpy as np

from scene_parsing_ros.commonsense.knowledge import Knowledge
from scene_parsing_ros.geometry import Cuboid, Plane, yaw_rotation
from scene_parsing_ros.geometry.outlines import upright_rectangle

LABELS = ("chair", "chair", "chair", "table", "desk", "sofa", "bed", "dresser", "night stand", "toilet")
AREA_PER_BOX = 3.0  # square metres


def cluttered_room(
    count: int, seed: int, knowledge: Knowledge, error: float = 0.08
) -> tuple[list[Cuboid], list[Plane]]:
    """Furniture on a jittered grid between four walls; every fifth piece is a parcel on the one before it."""
    random, side, pitch = np.random.default_rng(seed), math.ceil(math.sqrt(count)), math.sqrt(AREA_PER_BOX)
    cuboids: list[Cuboid] = []
    for number in range(count):
        if number % 5 == 4:
            base, label, size = cuboids[-1], "parcel", random.uniform(0.2, 0.5, 3)
            center = base.center + base.rotation @ (base.size * [*random.uniform(-0.55, 0.55, 2), 0.5])
        else:
            label = str(random.choice(LABELS))
            prior = knowledge.sizes[label]
            size = np.array([prior.long.median, prior.short.median, prior.height.median]) * random.uniform(0.8, 1.2, 3)
            center = np.append((np.array(divmod(number, side)) - (side - 1) / 2 + random.normal(0, 0.15, 2)) * pitch, 0)
        center[2] += size[2] / 2 + random.normal(0, error)
        yaw = random.integers(4) * math.pi / 2 + random.normal(0, 0.15)
        cuboids.append(Cuboid(label, center, size, yaw_rotation(yaw), id=str(number)))
    half = side * pitch / 2
    walls = [Plane("wall", yaw_rotation(turn * math.pi / 2)[:, 0], half, id=f"wall_{turn}") for turn in range(4)]
    floor = Plane("floor", np.array([0.0, 0.0, 1.0]), 0.0, id="floor")
    return cuboids, [floor, *(upright_rectangle(wall, (-half, half), 0, 3) for wall in walls)]
