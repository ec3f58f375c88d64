"""An upright cuboid for an object's visible points, grown into the space that the camera cannot see."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from scene_parsing_ros.commonsense.priors import SizePrior
from scene_parsing_ros.geometry import Array, Cuboid, Mask, yaw_rotation
from scene_parsing_ros.learning.cloud import LabelledCloud

GROWTH = np.array([0, 0.04, 0.08, 0.14, 0.2, 0.3, 0.4, 0.55, 0.7, 0.9, 1.2, 1.6])  # metres a side may move out
CELL = 0.04
SEEN_THROUGH_MARGIN = 0.08
COST_PER_EMPTY_AREA = 12.0  # for covering the class's usual footprint with space that is seen to be empty
LIKELY_GROWTH = 0.6  # metres; a side that is seen is more likely than not the object's end
OUTLIER_SHARE = 0.01
# The shares of its height at which a class is solid. Tables are open below, and seats above.
SOLID_HEIGHTS = {"table": (0.92,), "desk": (0.92,), "chair": (0.45,), "bed": (0.2, 0.4), "sofa": (0.2, 0.4)}
DEFAULT_SOLID_HEIGHTS = (0.25, 0.5)
FREELY_TURNED = ("chair", "television", "door")


@dataclass(frozen=True)
class _Footprint:
    yaw: float
    low: Array
    high: Array
    evidence: float


def fit_cuboid(cloud: LabelledCloud, pixels: Mask, label: str, prior: SizePrior, room_yaw: float) -> Cuboid:
    """The cuboid, in the level frame."""
    points = cloud.points[pixels]
    bottom, top = _vertical_extent(cloud, pixels, prior)
    heights = bottom + (top - bottom) * np.array(SOLID_HEIGHTS.get(label, DEFAULT_SOLID_HEIGHTS))
    own_yaw, agreement = cloud.main_direction(pixels)
    tightest_yaw = math.radians(cv2.minAreaRect(points[:, :2].astype(np.float32))[2])
    yaws = {room_yaw: 0.0 if label in FREELY_TURNED else 1.5, tightest_yaw: -0.5}
    if agreement > 0.1 * len(points):
        yaws[own_yaw] = 1.0 if label in FREELY_TURNED else 0.0
    footprints = [_footprint(cloud, points, yaw, heights, prior) for yaw in yaws]
    best = max(footprints, key=lambda footprint: footprint.evidence + yaws[footprint.yaw])
    low, high, rotation = np.append(best.low, bottom), np.append(best.high, top), yaw_rotation(best.yaw)
    return Cuboid(label, rotation @ (low + high) / 2, (high - low).clip(min=0.03), rotation)


def _vertical_extent(cloud: LabelledCloud, pixels: Mask, prior: SizePrior) -> tuple[float, float]:
    bottom, top = map(float, np.quantile(cloud.points[pixels][:, 2], [OUTLIER_SHARE, 1 - OUTLIER_SHARE / 2]))
    elevation = bottom - cloud.floor_level
    might_reach_floor = elevation < 0.35 or (
        top - cloud.floor_level < prior.height.upper and _foot_hidden(cloud, pixels)
    )
    stands = not prior.hangs or (prior.stands and might_reach_floor)
    if stands:
        bottom = min(bottom, cloud.floor_level)
    top_cut_off = pixels[:3].any()
    least_height = prior.height.median * (1 if top_cut_off else math.exp(-2 * prior.height.log_std))
    return bottom, max(top, bottom + least_height) if stands or top_cut_off else top


def _foot_hidden(cloud: LabelledCloud, pixels: Mask) -> bool:
    """Whether the object's lowest pixels mostly end at something well in front of it, or at the image's edge."""
    columns = np.flatnonzero(pixels.any(0))
    rows = len(pixels) - 1 - pixels[::-1, columns].argmax(0)
    beneath = np.minimum(rows + 6, len(pixels) - 1)
    hidden = (beneath == len(pixels) - 1) | (cloud.depth[beneath, columns] < cloud.depth[rows, columns] - 0.35)
    return bool(hidden.mean() > 0.4)


def _footprint(cloud: LabelledCloud, points: Array, yaw: float, heights: Array, prior: SizePrior) -> _Footprint:
    """The posterior mean of the four sides, under the size prior and the evidence of empty space."""
    rotation = yaw_rotation(yaw)
    low, high = np.quantile((points @ rotation)[:, :2], [OUTLIER_SHARE, 1 - OUTLIER_SHARE], axis=0)
    xs, ys = (np.arange(low[axis] - GROWTH[-1], high[axis] + GROWTH[-1] + CELL, CELL) for axis in (0, 1))
    probes = np.stack(np.meshgrid(xs, ys, heights, indexing="ij"), axis=-1) @ rotation.T
    empty_area = cv2.integral(_seen_through(cloud, probes).mean(axis=2)) * CELL**2

    left, right, near, far = np.meshgrid(
        low[0] - GROWTH, high[0] + GROWTH, low[1] - GROWTH, high[1] + GROWTH, indexing="ij", sparse=True
    )
    x0, x1 = np.searchsorted(xs, left), np.searchsorted(xs, right)
    y0, y1 = np.searchsorted(ys, near), np.searchsorted(ys, far)
    empty = empty_area[x1, y1] - empty_area[x0, y1] - empty_area[x1, y0] + empty_area[x0, y0]
    length, width = (right - left).clip(min=0.02), (far - near).clip(min=0.02)
    cost = (
        prior.long.cost(np.maximum(length, width))
        + prior.short.cost(np.minimum(length, width))
        + COST_PER_EMPTY_AREA * empty / (prior.long.median * prior.short.median)
        + (length + width - (high - low).sum()) / LIKELY_GROWTH
    )
    weights = np.exp(cost.min() - cost)
    sides = [float((weights * side).sum() / weights.sum()) for side in (left, near, right, far)]
    return _Footprint(yaw, np.array(sides[:2]), np.array(sides[2:]), float(np.log(weights.sum()) - cost.min()))


def _seen_through(cloud: LabelledCloud, probes: Array) -> Array:
    """1 where a probe cannot be part of an object: the camera sees past it, or it is behind a wall."""
    optical = probes @ cloud.camera_from_level.T
    depth = optical[..., 2]
    optical[..., 2] = depth.clip(min=0.05)
    columns, rows = np.moveaxis(cloud.camera.project(optical).round().astype(int), -1, 0)
    in_view = (columns >= 0) & (columns < cloud.camera.width) & (rows >= 0) & (rows < cloud.camera.height)
    columns, rows = columns.clip(0, cloud.camera.width - 1), rows.clip(0, cloud.camera.height - 1)
    in_front = in_view & (depth < cloud.depth[rows, columns] - SEEN_THROUGH_MARGIN)
    # A wall seen anywhere in an image column bounds the room all the way down, also behind furniture.
    wall = cloud.showing(["wall"]) & cloud.reliable
    wall_range = (np.linalg.norm(cloud.points[..., :2], axis=2) * wall).max(axis=0)[columns]
    behind_wall = (wall_range > 0) & (np.linalg.norm(probes[..., :2], axis=-1) > wall_range + SEEN_THROUGH_MARGIN)
    return np.asarray(in_front | behind_wall, float)
