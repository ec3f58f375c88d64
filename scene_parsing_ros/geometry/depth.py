"""Depth images as points and normals."""

import cv2
import numpy as np

from scene_parsing_ros.geometry.arrays import Array, unit


def resample(values: Array, width: int, height: int) -> Array:
    """The nearest pixel to each new pixel's centre, since blending depths or classes invents surfaces."""
    rows = ((np.arange(height) + 0.5) * values.shape[0] / height).astype(int)
    columns = ((np.arange(width) + 0.5) * values.shape[1] / width).astype(int)
    return values[rows[:, None], columns]


def zero_holes(depth: Array) -> Array:
    return np.where(np.isfinite(depth) & (depth > 0), depth, 0).astype(np.float32)


def surface_normals(points: Array, window: int = 5) -> Array:
    """Unit normals, facing the camera, of an image of points. They are zero beside holes."""
    single = points.astype(np.float32)
    along_x = cv2.Sobel(single, -1, 1, 0, ksize=window, borderType=cv2.BORDER_REPLICATE)
    along_y = cv2.Sobel(single, -1, 0, 1, ksize=window, borderType=cv2.BORDER_REPLICATE)
    beside_hole = cv2.dilate(np.array(~points.any(axis=2), np.uint8), np.ones((window, window), np.uint8))
    return unit(np.cross(along_y, along_x)) * (beside_hole == 0)[..., None]
