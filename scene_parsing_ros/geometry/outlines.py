"""Polygons for a room's planes, in a level frame."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from scene_parsing_ros.geometry.arrays import Array
from scene_parsing_ros.geometry.plane import Plane

CORNER_REACH = 0.5  # metres that the ends of two walls may move to meet
MIN_CORNER_SINE = 0.5


def along(wall: Plane) -> Array:
    """The horizontal direction within a wall."""
    return np.array([-wall.normal[1], wall.normal[0], 0.0])


def upright_rectangle(wall: Plane, span: Sequence[float], bottom: float, top: float) -> Plane:
    """The wall with a polygon between two positions `along` it and two heights."""
    start, end = (position * along(wall) - wall.offset * wall.normal for position in span)
    corners = np.array([start, end, end, start])
    corners[:, 2] = bottom, bottom, top, top
    return replace(wall, polygon=corners)


def meet_at_corners(walls: Sequence[Plane], spans: Array) -> Array:
    """(walls, 2) spans with those ends moved that nearly meet another wall's."""
    met = spans.copy()
    for pair in itertools.combinations(range(len(walls)), 2):
        normals = np.array([walls[index].normal[:2] for index in pair])
        if abs(np.linalg.det(normals)) < MIN_CORNER_SINE:
            continue
        corner = np.linalg.solve(normals, [-walls[index].offset for index in pair])
        positions = np.array([corner @ along(walls[index])[:2] for index in pair])
        gaps = np.abs(spans[list(pair)] - positions[:, None])
        if gaps.min(1).max() < CORNER_REACH and (gaps.max(1) > CORNER_REACH).all():
            met[pair, gaps.argmin(1)] = positions
    return met


def level_hull(plane: Plane, points: Array) -> Plane:
    """A floor or ceiling with the convex hull of `points`, seen from above, anticlockwise about its normal."""
    hull = cv2.convexHull(points[:, :2].astype(np.float32), clockwise=bool(plane.normal[2] < 0))[:, 0]
    return replace(plane, polygon=np.column_stack([hull, np.full(len(hull), -plane.offset * plane.normal[2])]))
