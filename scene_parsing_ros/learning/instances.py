"""Splitting a class's pixels into objects."""

from collections.abc import Iterator

import cv2
import numpy as np
from scipy import ndimage

from scene_parsing_ros.geometry import Array, Mask
from scene_parsing_ros.learning.cloud import LabelledCloud

MIN_PIXELS = 60
VOXEL = 0.05
CHAIR_RADIUS = 0.5
ARMCHAIR_LENGTH = 1.15
# Parts of one object this far apart are joined: clutter often cuts a desk or a shelf in pieces.
LINK_DISTANCE = {"chair": 0.1, "table": 0.2, "desk": 0.25, "bed": 0.3, "sofa": 0.15, "bookshelf": 0.2}
DEFAULT_LINK_DISTANCE = 0.15
# What lies on or in an object is part of its box.
CONTENTS = {"bed": ("pillow",), "sofa": ("pillow",), "bookshelf": ("books",), "window": ("blinds",)}


def find_instances(cloud: LabelledCloud, label: str, boxes: Array) -> Iterator[Mask]:
    """One mask an object. `boxes` are a 2D detector's, in the cloud's pixels, and split objects that touch."""
    own = cloud.showing([label]) & cloud.reliable
    if own.sum() < MIN_PIXELS and label != "window":
        return
    pixels = own | (cloud.showing(CONTENTS.get(label, ())) & cloud.reliable)
    if label == "chair":
        groups = _chairs(cloud, pixels, boxes)
    else:
        groups = [part for whole in _connected(cloud, pixels, label) for part in _split(cloud, whole, boxes)]
    yield from (group for group in groups if (group if label == "window" else group & own).sum() >= MIN_PIXELS)


def is_armchair(cloud: LabelledCloud, pixels: Mask) -> bool:
    """Pixel labels call armchairs sofas. One is wholly in view, tall enough to be seen well, and short."""
    points = cloud.points[pixels]
    sides = cv2.minAreaRect(points[:, :2].astype(np.float32))[1]
    cut_off = pixels[:, :3].any() or pixels[:, -3:].any()
    return bool(max(sides) < ARMCHAIR_LENGTH and np.ptp(points[:, 2]) > 0.35 and not cut_off)


def _connected(cloud: LabelledCloud, pixels: Mask, label: str) -> list[Mask]:
    """Groups of points that are linked in 3D, the largest first."""
    if not pixels.any():
        return []
    points = cloud.points[pixels]
    voxels = tuple(((points - points.min(0)) / VOXEL).astype(int).T)
    occupied = np.zeros([axis.max() + 1 for axis in voxels], bool)
    occupied[voxels] = True
    width = round(LINK_DISTANCE.get(label, DEFAULT_LINK_DISTANCE) / VOXEL)
    numbers = np.zeros(pixels.shape, int)
    numbers[pixels] = ndimage.label(ndimage.maximum_filter(occupied, width), np.ones((3, 3, 3)))[0][voxels]
    counts = np.bincount(numbers[pixels])
    return [numbers == number for number in np.argsort(-counts) if counts[number] >= MIN_PIXELS]


def _inside(box: Array, shape: tuple[int, ...]) -> Mask:
    left, top, right, bottom = box.clip(min=0).round().astype(int)
    mask = np.zeros(shape, bool)
    mask[top : bottom + 1, left : right + 1] = True
    return mask


def _split(cloud: LabelledCloud, pixels: Mask, boxes: Array) -> list[Mask]:
    """Cut a group where two detections, each a real share of it, hold different pixels."""
    seeds: list[Mask] = []
    for box in boxes:
        held = pixels & _inside(box, pixels.shape)
        distinct = all((held & seed).sum() < 0.5 * min(held.sum(), seed.sum()) for seed in seeds)
        if held.sum() > 0.15 * pixels.sum() and distinct:
            seeds.append(held)
    if len(seeds) < 2:
        return [pixels]
    return _nearest(cloud, pixels, np.array([np.median(cloud.points[seed][:, :2], axis=0) for seed in seeds]), np.inf)


def _nearest(cloud: LabelledCloud, pixels: Mask, centers: Array, radius: float) -> list[Mask]:
    """Give each pixel to the centre that is nearest from above."""
    distances = np.linalg.norm(cloud.points[pixels][:, None, :2] - centers, axis=2)
    owner = np.full(pixels.shape, -1)
    owner[pixels] = np.where(distances.min(1) < radius, distances.argmin(1), -1)
    return [owner == index for index in range(len(centers))]


def _chairs(cloud: LabelledCloud, pixels: Mask, boxes: Array) -> list[Mask]:
    """Chairs are small and crowd together: seed one in each detection, then one in whatever is left."""
    free, centers = pixels.copy(), []
    regions = [_inside(box, pixels.shape) for box in boxes]
    for region in regions:
        if (free & region).sum() >= max(MIN_PIXELS, 0.25 * (pixels & region).sum()):
            centers.append(_densest(cloud.points[free & region][:, :2]))
            free &= ~(region & (np.linalg.norm(cloud.points[..., :2] - centers[-1], axis=2) < CHAIR_RADIUS))
    for center in centers:
        free &= np.linalg.norm(cloud.points[..., :2] - center, axis=2) > CHAIR_RADIUS
    while (groups := _connected(cloud, free, "chair")) and groups[0].sum() >= 3 * MIN_PIXELS:
        centers.append(_densest(cloud.points[groups[0]][:, :2]))
        free &= np.linalg.norm(cloud.points[..., :2] - centers[-1], axis=2) > CHAIR_RADIUS
    if not centers:
        return []
    return _nearest(cloud, pixels, np.array(centers), 1.2 * CHAIR_RADIUS)


def _densest(points: Array) -> Array:
    """The middle of the chair-sized patch of floor that holds most of these (N, 2) points."""
    samples = points[:: max(len(points) // 200, 1)]
    near = np.linalg.norm(samples[:, None] - samples, axis=2) < 0.8 * CHAIR_RADIUS
    (x, y), _ = cv2.minEnclosingCircle(samples[near[near.sum(1).argmax()]].astype(np.float32))
    return np.array([x, y])
