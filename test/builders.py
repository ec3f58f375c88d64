"""Small scenes in a frame with z up and the floor at z = 0, and strategies for random ones."""

import numpy as np
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from scene_parsing_ros.geometry import Cuboid, Plane, yaw_rotation
from scene_parsing_ros.geometry.outlines import upright_rectangle

FLOOR = Plane("floor", np.array([0.0, 0.0, 1.0]), 0.0, id="floor")
WALL = upright_rectangle(Plane("wall", np.array([-1.0, 0.0, 0.0]), 3.0, id="wall"), (-4, 4), 0, 2.5)  # at x = 3


def box(label="box", x=0.0, y=0.0, bottom=0.0, size=(1, 1, 1), yaw=0.0, **fields):
    center = np.array([x, y, bottom + size[2] / 2], float)
    return Cuboid(label, center, np.array(size, float), yaw_rotation(yaw), **{"id": label, **fields})


def vectors(low, high):
    return st.tuples(*[st.floats(low, high, allow_subnormal=False)] * 3).map(np.array)


rotations = vectors(-3, 3).map(lambda turn: Rotation.from_rotvec(turn).as_matrix())
cuboids = st.builds(Cuboid, st.just("box"), vectors(-0.6, 0.6), vectors(0.2, 2), rotations)
