"""Better cuboids for fitted objects, from a network that has learnt hidden extents in rendered rooms."""

from dataclasses import replace

import numpy as np
import torch

from scene_parsing_ros.geometry import Array, Cuboid, Frame, TrueObject, Truth, yaw_rotation
from scene_parsing_ros.learning.examples import CachedBackbone
from scene_parsing_ros.learning.targets import box_units, regions_of
from scene_parsing_ros.models.decode_cuboids import cuboids_of
from scene_parsing_ros.models.heads import Heads
from scene_parsing_ros.models.observation import Observation
from scene_parsing_ros.models.weights import checksum_of

PIXEL_STEP = 4
MARGIN = 0.06
MIN_SHARE_ENCLOSED = 0.6
NETWORK_SHARE = 0.5


class Relabeller:
    """Shows the primitive branch each object's true class, 2D box, depth and pose, and checks its answer."""

    def __init__(self, heads: Heads, device: torch.device) -> None:
        self._heads, self._device = heads.to(device), device
        self._backbone = CachedBackbone(device, heads.backbone)
        self.checksum = checksum_of(heads)

    def __call__(self, frame: Frame, truth: Truth) -> Truth:
        """A cuboid that leaves out too many of its object's measured points stays as it was fitted."""
        known = [true for true in truth.objects if true.cuboid.label in self._heads.labels]
        if not known or frame.depth is None or truth.classes is None:
            return truth
        sampled = np.s_[::PIXEL_STEP, ::PIXEL_STEP]
        points = frame.camera.rays()[sampled] * frame.depth[sampled][..., None]
        names, better = np.array(truth.class_names)[truth.classes[sampled]], {}
        for true, predicted in zip(known, self._predict(frame, known), strict=True):
            own = points[(names == true.cuboid.label) & true.cuboid.contains(points)]
            blended = _blend(predicted, true.cuboid)
            if len(own) and blended.contains(own, MARGIN).mean() >= MIN_SHARE_ENCLOSED:
                better[true] = replace(true, cuboid=blended)
        return replace(truth, objects=tuple(better.get(true, true) for true in truth.objects))

    @torch.no_grad()
    def boxes(self, frame: Frame, label: str, min_score: float) -> Array:
        """As DETR's, which these heads make needless."""
        percept = self._heads.perceive(Observation.of(frame, self._backbone(frame.image).to(self._device)))
        wanted = np.array(self._heads.labels)[percept.regions.classes.cpu().numpy()] == label
        sure = percept.probabilities.cpu().numpy() >= min_score
        return np.asarray(percept.regions.boxes.cpu().numpy()[wanted & sure] / box_units(frame.camera))

    @torch.no_grad()
    def _predict(self, frame: Frame, objects: list[TrueObject]) -> list[Cuboid]:
        observation = Observation.of(frame, self._backbone(frame.image).to(self._device))
        percept = self._heads.perceive(observation, regions_of(objects, frame.camera, self._heads.labels, self._device))
        return cuboids_of(self._heads.detections(percept).primitives, [true.cuboid.label for true in objects])


def _blend(predicted: Cuboid, fitted: Cuboid) -> Cuboid:
    """Their errors are partly independent, so a weighted mean beats both. It keeps the predicted front."""
    relative = predicted.rotation.T @ fitted.rotation
    yaw = np.arctan2(relative[1, 0], relative[0, 0])
    quarters = round(yaw / (np.pi / 2))
    fitted_size = fitted.size[[1, 0, 2]] if quarters % 2 else fitted.size
    return replace(
        predicted,
        center=NETWORK_SHARE * predicted.center + (1 - NETWORK_SHARE) * fitted.center,
        size=NETWORK_SHARE * predicted.size + (1 - NETWORK_SHARE) * fitted_size,
        rotation=predicted.rotation @ yaw_rotation((1 - NETWORK_SHARE) * (yaw - quarters * np.pi / 2)),
    )
