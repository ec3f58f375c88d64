"""Prim R-CNN's detections as cuboids."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scene_parsing_ros.geometry import Array, Cuboid, yaw_rotation
from scene_parsing_ros.geometry.iou import same_object
from scene_parsing_ros.models.prim_rcnn import Detections
from scene_parsing_ros.models.primitives import Primitives

SURELY_ON_OBJECT = 2.0  # mask logit
MIN_POINTS = 6


def cuboids_of(primitives: Primitives, labels: Sequence[str]) -> list[Cuboid]:
    """In the optical frame, with one label each."""
    turns, centers, sizes, yaws = (
        tensor.cpu().double().numpy()
        for tensor in (primitives.camera_from_view, primitives.center, primitives.log_size.exp(), primitives.yaw)
    )
    return [
        Cuboid(label, turn @ center, size, turn @ yaw_rotation(yaw))
        for label, turn, center, size, yaw in zip(labels, turns, centers, sizes, yaws, strict=True)
    ]


def decode_cuboids(detections: Detections, labels: Sequence[str], min_score: float) -> dict[int, Cuboid]:
    """By index among the detections; the most confident first, one an object."""
    cuboids = cuboids_of(detections.primitives, [labels[index] for index in detections.regions.classes.tolist()])
    scores, stds = detections.scores.tolist(), detections.position_std.tolist()
    kept: dict[int, Cuboid] = {}
    for index in np.argsort(scores)[::-1].tolist():
        if scores[index] >= min_score and not any(same_object(cuboids[index], other) for other in kept.values()):
            kept[index] = replace(cuboids[index], id=str(len(kept)), score=scores[index], position_std=stds[index])
    return kept


def outermost_points(detections: Detections, found: dict[int, Cuboid]) -> dict[str, Array]:
    """By id, in the optical frame: the measured point of each cuboid that is nearly furthest out towards each face."""
    primitives = detections.primitives
    points = (primitives.measured_points @ primitives.camera_from_view.transpose(1, 2)).cpu().numpy()
    usable = (primitives.mask_logits > SURELY_ON_OBJECT).cpu().numpy() & np.isfinite(points[..., 0])
    outermost = {}
    for index, cuboid in found.items():
        own = points[index, usable[index]]
        if len(own) >= MIN_POINTS:
            outermost[cuboid.id] = own[np.unique((own @ cuboid.rotation).argsort(0)[[1, -2]])]
    return outermost
