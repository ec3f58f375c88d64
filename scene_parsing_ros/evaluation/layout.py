"""How well a scene's planes explain the wall, floor and ceiling pixels."""

from collections.abc import Sequence

import numpy as np

from scene_parsing_ros.geometry import Array, Frame, Plane, Truth
from scene_parsing_ros.geometry.labels import FLOOR_LABELS, WALL_LABELS
from scene_parsing_ros.geometry.surfaces import nearest_surfaces

LAYOUT_LABELS = (*FLOOR_LABELS, "ceiling", *WALL_LABELS)
PIXEL_STEP = 8
OFFSET_WEIGHT = 0.01  # per square metre; offsets only choose among parallel walls


def depth_ratios(planes: Sequence[Plane], frame: Frame, truth: Truth) -> Array:
    """Per sampled layout pixel, the factor by which the first polygon on its ray is off. A wrong label is infinite."""
    if frame.depth is None or truth.classes is None:
        raise ValueError("scoring a layout needs depth and pixel classes")
    sampled = np.s_[::PIXEL_STEP, ::PIXEL_STEP]
    names = np.array(truth.class_names)[truth.classes[sampled]]
    scored = np.isin(names, LAYOUT_LABELS) & (frame.depth[sampled] > 0)
    rays, true_depth = frame.camera.rays(PIXEL_STEP)[scored], frame.depth[sampled][scored]
    nearest, labels = nearest_surfaces(rays, planes)
    return np.where(labels == names[scored], np.maximum(nearest / true_depth, true_depth / nearest), np.inf)


def wall_errors(planes: Sequence[Plane], true_planes: Sequence[Plane]) -> list[tuple[float, float]]:
    """For each wall, the squared errors of its normal and its offset against the true wall that is most like it."""
    walls, true_walls = ([plane for plane in group if plane.label == "wall"] for group in (planes, true_planes))
    return [
        min((_squared_errors(wall, true) for true in true_walls), key=lambda pair: pair[0] + OFFSET_WEIGHT * pair[1])
        for wall in walls
        if true_walls
    ]


def _squared_errors(plane: Plane, true: Plane) -> tuple[float, float]:
    return float(np.sum((plane.normal - true.normal) ** 2)), (plane.offset - true.offset) ** 2


def layout_score(ratios: Sequence[Array], tolerance: float) -> float:
    """The percentage of all frames' pixels that are within a factor of `tolerance`."""
    return 100 * float((np.concatenate(ratios) < tolerance).mean())
