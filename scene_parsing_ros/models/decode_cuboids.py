"""Prim R-CNN's detections as cuboids."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scene_parsing_ros.geometry import Cuboid, iou, yaw_rotation
from scene_parsing_ros.models.prim_rcnn import Detections

SAME_CLASS_OVERLAP = 0.2  # 3D IoU at which two cuboids are one object
ANY_CLASS_OVERLAP = 0.35


def decode_cuboids(detections: Detections, labels: Sequence[str], min_score: float) -> dict[int, Cuboid]:
    """By index among the detections; in the optical frame, the most confident first, one an object."""
    primitives = detections.primitives
    turns, centers, sizes = (
        tensor.cpu().double().numpy()
        for tensor in (primitives.camera_from_view, primitives.center, primitives.log_size.exp())
    )
    classes, yaws = detections.regions.classes.tolist(), primitives.yaw.tolist()
    scores, stds = detections.scores.tolist(), detections.position_std.tolist()
    kept: dict[int, Cuboid] = {}
    for index in np.argsort(scores)[::-1].tolist():
        if scores[index] < min_score:
            break
        cuboid = Cuboid(labels[classes[index]], centers[index], sizes[index], yaw_rotation(yaws[index]))
        cuboid = cuboid.transformed(turns[index])
        if not any(_same_object(cuboid, other) for other in kept.values()):
            kept[index] = replace(cuboid, id=str(len(kept)), score=scores[index], position_std=stds[index])
    return kept


def _same_object(first: Cuboid, second: Cuboid) -> bool:
    limit = SAME_CLASS_OVERLAP if first.label == second.label else ANY_CLASS_OVERLAP
    comparable = min(first.volume, second.volume) > limit * max(first.volume, second.volume)
    return comparable and iou(first, second) > limit
