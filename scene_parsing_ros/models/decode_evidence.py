"""How far refinement may move what the networks found."""

from dataclasses import replace

import numpy as np

from scene_parsing_ros.commonsense.evidence import MONOCULAR, OUTDOORS, WITH_DEPTH, Evidence
from scene_parsing_ros.geometry import Array, Cuboid, Frame
from scene_parsing_ros.geometry.labels import MOVING_LABELS
from scene_parsing_ros.models.decode_cuboids import outermost_points
from scene_parsing_ros.models.heads import Prediction
from scene_parsing_ros.models.observation import cell_camera
from scene_parsing_ros.models.region_points import BORDER, CELL_SIDE


def decode_evidence(frame: Frame, prediction: Prediction, found: dict[int, Cuboid]) -> Evidence:
    """What was measured stays where it is. `found` goes by index among the detections."""
    evidence = replace(MONOCULAR, **OUTDOORS) if prediction.geometry.outdoors else MONOCULAR
    if prediction.geometry.measured.any():
        points = outermost_points(prediction.detections, found)
        evidence = replace(WITH_DEPTH, points=points, ground_slope=evidence.ground_slope)
    evidence = replace(evidence, outlines=_outlines(frame, prediction, found))
    return evidence if frame.camera_height is None else replace(evidence, log_scale=0.0, floor_level=0.0)


def _outlines(frame: Frame, prediction: Prediction, found: dict[int, Cuboid]) -> dict[str, Array]:
    """For people and vehicles that the image does not cut short."""
    cells, outlines = cell_camera(frame.camera), {}
    for index, cuboid in found.items():
        if cuboid.label in MOVING_LABELS:
            left, top, right, bottom = prediction.detections.regions.boxes[index].tolist()
            if top > BORDER and bottom < cells.height * CELL_SIDE - BORDER:
                pixels = np.array([[(left + right) / 2, top], [(left + right) / 2, bottom]]) / CELL_SIDE - 0.5
                outlines[cuboid.id] = np.c_[pixels, np.ones(2)] @ np.linalg.inv(cells.matrix).T
    return outlines
