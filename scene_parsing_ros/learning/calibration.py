"""The ten scalars that turn the network's cues into probabilities and its uncertainty into metres."""

from dataclasses import replace

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit
from tqdm import tqdm

from scene_parsing_ros.evaluation.detection import OPERATING_IOU, Comparison
from scene_parsing_ros.geometry import Array, Scene
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.models.backbone import Backbone
from scene_parsing_ros.models.decode_cuboids import decode_cuboids
from scene_parsing_ros.models.heads import Heads
from scene_parsing_ros.models.observation import Observation
from scene_parsing_ros.models.prim_rcnn import UNCALIBRATED

MIN_HITS = 20
MEDIAN_DISTANCE_IN_STDS = 1.538  # of an isotropic normal in three dimensions


@torch.no_grad()
def calibrate(heads: Heads, dataset: Dataset, backbone: Backbone) -> None:
    """Fit, in place, on labelled frames that were not trained on: once without their depth and once with it."""
    model = heads.eval().prim_rcnn
    for row, with_depth in enumerate((False, True)):
        model.score_weights[row], model.log_std_scale[row] = torch.tensor(UNCALIBRATED), 0.0
        cues, hits, errors_in_stds = _outcomes(heads, dataset, backbone, with_depth)
        if len(errors_in_stds) >= MIN_HITS:
            model.score_weights[row] = torch.from_numpy(logistic_regression(np.array(cues), np.array(hits)))
            model.log_std_scale[row] = float(np.log(np.median(errors_in_stds) / MEDIAN_DISTANCE_IN_STDS))


def _outcomes(
    heads: Heads, dataset: Dataset, backbone: Backbone, with_depth: bool
) -> tuple[list[Array], list[bool], list[float]]:
    """Each detection's cues and whether it is right, and the right ones' position errors."""
    labels = {true.cuboid.label for index in range(len(dataset)) for true in dataset.objects(index)}
    cues, hits, errors_in_stds = [], [], []
    for index in tqdm(range(len(dataset)), "Calibrating", mininterval=1):
        frame = replace(dataset.frame(index, with_depth=with_depth), up=None, camera_height=None)
        if with_depth and frame.depth is None:
            continue
        features = backbone(frame.image).to(heads.prim_rcnn.score_weights.device)
        detections = heads(Observation.of(frame, features)).detections
        found = {cuboid: number for number, cuboid in decode_cuboids(detections, heads.labels, 0.0).items()}
        comparison = Comparison(Scene(frame.camera, np.zeros(3), tuple(found), ()), dataset.objects(index))
        for label in labels:
            for cuboid, true in comparison.pairs({label}, OPERATING_IOU):
                cues.append(detections.cues[found[cuboid]].cpu().numpy())
                hits.append(true is not None)
                if true is not None:
                    errors_in_stds.append(float(np.linalg.norm(cuboid.center - true.center)) / cuboid.position_std)
    return cues, hits, errors_in_stds


def logistic_regression(cues: Array, hits: Array) -> Array:
    """The weights, with a unit normal prior about `UNCALIBRATED`."""

    def cost(weights: Array) -> tuple[float, Array]:
        logits, pull = cues @ weights, weights - UNCALIBRATED
        return (np.logaddexp(0, logits) - hits * logits).sum() + pull @ pull / 2, (expit(logits) - hits) @ cues + pull

    return np.asarray(minimize(cost, UNCALIBRATED, jac=True).x)
