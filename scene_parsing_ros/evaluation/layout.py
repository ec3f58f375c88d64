"""How well a scene's planes explain the wall, floor and ceiling pixels."""

from collections.abc import Sequence

import numpy as np
import shapely

from scene_parsing_ros.geometry import Array, Frame, Plane, Truth

LAYOUT_LABELS = ("floor", "ceiling", "wall")
PIXEL_STEP = 8


def depth_ratios(planes: Sequence[Plane], frame: Frame, truth: Truth) -> Array:
    """Per sampled layout pixel, the factor by which the first polygon on its ray is off. A wrong label is infinite."""
    if frame.depth is None or truth.classes is None:
        raise ValueError("scoring a layout needs depth and pixel classes")
    sampled = np.s_[::PIXEL_STEP, ::PIXEL_STEP]
    names = np.array(truth.class_names)[truth.classes[sampled]]
    scored = np.isin(names, LAYOUT_LABELS) & (frame.depth[sampled] > 0)
    names, rays, true_depth = names[scored], frame.camera.rays()[sampled][scored], frame.depth[sampled][scored]
    nearest, right_label = np.full(len(rays), np.inf), np.zeros(len(rays), bool)
    for plane in planes:
        if len(plane.polygon) < 3:
            continue
        depth = plane.depth_along(rays)
        closer = np.flatnonzero(depth < nearest)
        outline = shapely.Polygon(plane.polygon @ plane.basis)
        hit = closer[shapely.contains_xy(outline, (rays[closer] * depth[closer, None]) @ plane.basis)]
        nearest[hit], right_label[hit] = depth[hit], names[hit] == plane.label
    return np.where(right_label, np.maximum(nearest / true_depth, true_depth / nearest), np.inf)


def layout_score(ratios: Sequence[Array], tolerance: float) -> float:
    """The percentage of all frames' pixels that are within a factor of `tolerance`."""
    return 100 * float((np.concatenate(ratios) < tolerance).mean())
