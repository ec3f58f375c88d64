"""The floor, the ceiling and the walls of a labelled depth frame."""

import numpy as np

from scene_parsing_ros.geometry import Plane
from scene_parsing_ros.geometry.walls import find_walls
from scene_parsing_ros.learning.cloud import LabelledCloud
from scene_parsing_ros.models.layout import MAX_WALLS

MIN_SHARE = 0.008  # of the image, for a wall or a ceiling
MAX_POINTS = 3000
UP = np.array([0.0, 0.0, 1.0])


def fit_planes(cloud: LabelledCloud) -> list[Plane]:
    """In the level frame and the layout's order. The floor is left out where the camera's height is unknown."""
    planes = [] if cloud.camera_height is None else [Plane("floor", UP, cloud.camera_height)]
    ceiling = cloud.showing(["ceiling"]) & cloud.reliable
    if ceiling.mean() > MIN_SHARE:
        planes.append(Plane("ceiling", -UP, float(np.median(cloud.points[ceiling][:, 2]))))
    return planes + _walls(cloud)


def _walls(cloud: LabelledCloud) -> list[Plane]:
    pixels = cloud.showing(["wall"]) & cloud.reliable & (np.abs(cloud.normals[..., 2]) < 0.6)
    step = max(int(pixels.sum()) // MAX_POINTS, 1)
    points, normals = cloud.points[pixels][::step], cloud.normals[pixels][::step]
    found = find_walls(points, normals, MIN_SHARE * pixels.size / step, MAX_WALLS)
    bearings = np.arctan2(points[:, 1], points[:, 0])
    return [wall for wall, _ in sorted(found, key=lambda pair: -np.median(bearings[pair[1]]))]
