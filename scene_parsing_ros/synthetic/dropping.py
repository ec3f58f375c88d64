"""Rooms of furniture dropped in Bullet and left as it lands, as in SceneNet."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from scene_parsing_ros.geometry.labels import PAPER_LABELS
from scene_parsing_ros.physics.world import STEPS_PER_SECOND, World
from scene_parsing_ros.synthetic.catalogue import Catalogue
from scene_parsing_ros.synthetic.furnishing import empty_room
from scene_parsing_ros.synthetic.room import Piece, Room
from scene_parsing_ros.synthetic.workshop import Workshop

KINDS = (*PAPER_LABELS, "chair", "chair", "armchair", "low table", "night stand", "dresser", "floor thing")
SETTLING_SECONDS = 8


def dropped_room(catalogue: Catalogue, random: np.random.Generator) -> Room:
    room, make, world = empty_room(4.5, 7.0, random), Workshop(catalogue, random), World()
    world.reset(room.planes[0])
    for piece in room.pieces:
        if piece.cuboid.label == "wall":
            world.add_box(piece.cuboid, fixed=True)
    designs = [make(kind) for kind in random.choice(KINDS, random.integers(7, 15))]
    dropped, bodies, elevation = [], [], 0.05
    for design in sorted(designs, key=lambda design: -design.size[:2].prod()):
        x, y = room.size[:2] / 2 + (room.size[:2] / 2 - 1.4) * random.uniform(-1, 1, 2)
        dropped.append(design.at(x, y, random.uniform(0, 2 * np.pi), elevation))
        bodies.append(world.add_box(dropped[-1].cuboid))
        world.run(STEPS_PER_SECOND)
        elevation = max(world.poses(bodies)[0][:, 2] + [np.linalg.norm(p.cuboid.size) / 2 for p in dropped])
    world.run(SETTLING_SECONDS * STEPS_PER_SECOND)
    for piece, center, orientation in zip(dropped, *world.poses(bodies), strict=True):
        cuboid = replace(piece.cuboid, center=center, rotation=Rotation.from_quat(orientation).as_matrix())
        if (cuboid.corners > -0.02).all() and (cuboid.corners < room.size + 0.02).all():
            room.put(Piece(piece.design, cuboid))
    return room
