"""Rotations between the optical frame and the level frame, which shares its origin and has z against gravity."""

import math

import numpy as np

from scene_parsing_ros.geometry.arrays import Array, unit

BODY_FROM_OPTICAL = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])  # a body has x forward and z up


def camera_from_level(up: Array) -> Array:
    """The rotation whose columns are forward, left and up. Forward is the optical axis, levelled."""
    x, y, z = unit(up).tolist()
    looks_along_gravity = abs(z) > 0.999
    left = np.array([z, 0.0, -x] if looks_along_gravity else [y, -x, 0.0])  # up x ahead, where ahead is -y or z
    a, b, c = (left / math.hypot(*left)).tolist()
    return np.array([[b * z - c * y, a, x], [c * x - a * z, b, y], [a * y - b * x, c, z]])


def quaternion_of(rotation: Array) -> Array:
    """x, y, z, w. SciPy's conversion takes as long as simulating the box, since it first checks the matrix."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotation.tolist()
    multiples = [  # each row is the quaternion times four times one of its own components
        (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
        (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
        (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
        (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
    ]
    largest = multiples[max(range(4), key=lambda index: multiples[index][index])]
    return np.array(largest) / math.hypot(*largest)


def yaw_rotation(yaw: float) -> Array:
    """A turn about z, anticlockwise from above."""
    cos, sin = math.cos(yaw), math.sin(yaw)
    return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])
