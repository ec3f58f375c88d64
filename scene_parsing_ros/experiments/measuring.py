"""The paper's figures for some heads on a dataset: from RGB alone, and without refinement."""

import numpy as np
import torch

from scene_parsing_ros.commonsense.evidence import MONOCULAR
from scene_parsing_ros.commonsense.refiner import Refiner
from scene_parsing_ros.evaluation.detection import Comparison, pooled_average_precision
from scene_parsing_ros.evaluation.layout import wall_errors
from scene_parsing_ros.geometry import CONFIDENT, Scene, iou
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.learning.targets import scored_objects
from scene_parsing_ros.learning.unlabelled import unlabelled_frames
from scene_parsing_ros.models.backbone import Backbone
from scene_parsing_ros.models.decode_cuboids import cuboids_of
from scene_parsing_ros.models.decode_scene import decode_scene
from scene_parsing_ros.models.heads import SceneHeads
from scene_parsing_ros.physics.stability import PAPER_PROTOCOL, Protocol, simulate
from scene_parsing_ros.physics.world import World

Figures = dict[str, float]

MIN_SCORE = 0.05
THRESHOLDS = (0.1, 0.3, 0.5)
SOLID_BOXES = Protocol(PAPER_PROTOCOL.seconds, early_exit=True)


@torch.no_grad()
def measure(heads: SceneHeads, dataset: Dataset, backbone: Backbone, refiner: Refiner) -> Figures:
    """A figure that the dataset or the system gives no means to measure is left out."""
    world, comparisons = World(), []
    samples: dict[str, list[float]] = {
        name: [] for name in ("stable", "stable, solid", "average IoU", "normal MSE", "offset MSE")
    }
    for index, perceive in enumerate(unlabelled_frames(dataset, heads.eval(), backbone)):
        prediction, truth = heads.complete(perceive()), dataset.truth(index)
        raw = decode_scene(prediction, heads, None, MIN_SCORE)
        scene = Scene(dataset.frame(index, with_depth=False).camera, raw.up, tuple(raw.cuboids.values()), raw.planes)
        comparisons.append(Comparison(scene, truth.objects))
        confident = [cuboid for cuboid in scene.cuboids if cuboid.score >= CONFIDENT]
        samples["stable"] += [cuboid.stable for cuboid in refiner.judge(confident, scene.planes, MONOCULAR).cuboids]
        samples["stable, solid"] += simulate(world, confident, scene.planes, protocol=SOLID_BOXES)
        for normal, offset in wall_errors(scene.planes, truth.planes or ()):
            samples["normal MSE"].append(normal)
            samples["offset MSE"].append(offset)
        if heads.needs_boxes:
            given = [true.cuboid for true in scored_objects(truth.objects, heads.labels)]
            predicted = cuboids_of(prediction.detections.primitives, [cuboid.label for cuboid in given])
            samples["average IoU"] += map(iou, predicted, given)
    figures = {name: float(np.mean(values)) for name, values in samples.items() if values}
    figures |= {f"pooled@{at}": pooled_average_precision(comparisons, heads.labels, at) for at in THRESHOLDS}
    return figures | {"cuboids": len(samples["stable"])}
