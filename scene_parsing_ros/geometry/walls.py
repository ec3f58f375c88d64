"""Upright planes through points with normals, all in a level frame with the camera at its origin."""

import math

import numpy as np

from scene_parsing_ros.geometry.arrays import Array, Mask, unit
from scene_parsing_ros.geometry.plane import Plane

HYPOTHESES = 48
MIN_AGREEMENT = 0.6  # cosine between a point's normal and its wall's
NORMAL_TRUST = 0.005  # square metres of spread along a wall at which the points count as much as their normals


def misfit(points: Array, normals: Array, wall_normals: Array, offsets: Array) -> Array:
    """(points, walls): below 1 where a point lies on a wall. The tolerance grows with range, as depth errors do."""
    tolerance = 0.06 + 0.025 * np.hypot(points[:, :1], points[:, 1:2])
    distance = np.abs(points @ wall_normals.T + offsets) / tolerance
    return distance + 2 * (normals @ wall_normals.T < MIN_AGREEMENT)


def fit_wall(points: Array, normals: Array) -> Plane:
    """Least squares on the points; their normals decide where the wall is too narrow for that."""
    center, mean_normal = points[:, :2].mean(0), unit(normals[:, :2].sum(0))
    spread = points[:, :2] - center
    (xx, xy), (_, yy) = spread.T @ spread / len(points) - NORMAL_TRUST * np.outer(mean_normal, mean_normal)
    along = math.atan2(2 * xy, xx - yy) / 2
    normal = np.array([-math.sin(along), math.cos(along), 0.0])
    offset = -float(normal[:2] @ center)
    return Plane("wall", normal * math.copysign(1, offset), abs(offset))


def find_walls(points: Array, normals: Array, min_points: float, limit: int) -> list[tuple[Plane, Mask]]:
    """RANSAC for one wall after another, each with its points. A point with its normal is a hypothesis."""
    free = np.ones(len(points), bool)
    found: list[tuple[Plane, Mask]] = []
    while free.sum() > min_points and len(found) < limit:
        rest, rest_normals = points[free], normals[free]
        tried = np.linspace(0, len(rest) - 1, HYPOTHESES).astype(int)
        tried_normals = unit(rest_normals[tried] * (1, 1, 0))
        votes = misfit(rest, rest_normals, tried_normals, -(rest[tried] * tried_normals).sum(1)) < 1
        inliers = votes[:, votes.sum(0).argmax()]
        if inliers.sum() <= min_points:
            break
        for _ in range(2):
            wall = fit_wall(rest[inliers], rest_normals[inliers])
            inliers = inliers | (misfit(rest, rest_normals, wall.normal[None], np.array([wall.offset]))[:, 0] < 1)
        owned = np.zeros_like(free)
        owned[free] = inliers
        found.append((wall, owned))
        free = free & ~owned
    return found
