"""Exact volume overlap of oriented boxes."""

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from scene_parsing_ros.geometry.arrays import Array
from scene_parsing_ros.geometry.cuboid import EDGES, Cuboid

TOLERANCE = 1e-7  # metres
SAME_CLASS_OVERLAP = 0.2  # the IoU at which two cuboids are one object
ANY_CLASS_OVERLAP = 0.35


def iou(first: Cuboid, second: Cuboid) -> float:
    """Intersection over union, for any two orientations."""
    shared = shared_volume(first, second)
    return shared / (first.volume + second.volume - shared) if shared else 0.0


def same_object(first: Cuboid, second: Cuboid) -> bool:
    limit = SAME_CLASS_OVERLAP if first.label == second.label else ANY_CLASS_OVERLAP
    comparable = min(first.volume, second.volume) > limit * max(first.volume, second.volume)
    return comparable and iou(first, second) > limit


def shared_volume(first: Cuboid, second: Cuboid) -> float:
    """Every vertex of the intersection ends the part of one box's edge that lies inside the other box."""
    if min(first.size.min(), second.size.min()) <= 0 or _face_separates(first, second):
        return 0.0
    vertices = np.concatenate([_edges_inside(first, second), _edges_inside(second, first)])
    if len(vertices) < 4:
        return 0.0
    try:
        return min(float(ConvexHull(vertices - first.center).volume), first.volume, second.volume)
    except QhullError:  # flat: the boxes only touch
        return 0.0


def _face_separates(first: Cuboid, second: Cuboid) -> bool:
    axes = np.concatenate([first.rotation.T, second.rotation.T])
    reach = (np.abs(axes @ first.rotation) @ first.size + np.abs(axes @ second.rotation) @ second.size) / 2
    return bool((np.abs(axes @ (first.center - second.center)) >= reach).any())


def _edges_inside(box: Cuboid, clip: Cuboid) -> Array:
    """End points of `box`'s edges after clipping them to the three slabs of `clip`."""
    corners = (box.corners - clip.center) @ clip.rotation
    starts, steps = corners[EDGES[:, 0]], corners[EDGES[:, 1]] - corners[EDGES[:, 0]]
    half = clip.size / 2 + TOLERANCE
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        crossings = np.stack([(-half - starts) / steps, (half - starts) / steps])
    enter, leave = crossings.min(0).max(1).clip(min=0), crossings.max(0).min(1).clip(max=1)
    inside = enter <= leave
    ends = [starts[inside] + share[inside, None] * steps[inside] for share in (enter, leave)]
    return np.concatenate(ends) @ clip.rotation.T + clip.center
