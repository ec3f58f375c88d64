"""Rotations between the optical frame and the level frame, which shares its origin and has z against gravity."""

import math

import numpy as np

from scene_parsing_ros.geometry.arrays import Array, unit

BODY_FROM_OPTICAL = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])  # a body has x forward and z up


def camera_from_level(up: Array) -> Array:
    """The rotation whose columns are forward, left and up. Forward is the optical axis, levelled."""
    up = unit(up)
    looks_along_gravity = abs(up[2]) > 0.999
    ahead = np.array([0.0, -1.0, 0.0] if looks_along_gravity else [0.0, 0.0, 1.0])
    forward = unit(ahead - (ahead @ up) * up)
    return np.stack([forward, np.cross(up, forward), up], axis=1)


def yaw_rotation(yaw: float) -> Array:
    """A turn about z, anticlockwise from above."""
    cos, sin = math.cos(yaw), math.sin(yaw)
    return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])
