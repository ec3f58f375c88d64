"""Every trained part, as one module."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from scene_parsing_ros.models.detector import Pyramid, Regions
from scene_parsing_ros.models.layout import STEP_LABELS, Layout, LayoutLstm
from scene_parsing_ros.models.observation import Observation
from scene_parsing_ros.models.prim_rcnn import Detections, PrimRcnn
from scene_parsing_ros.models.surfaces import Geometry, SurfaceHead
from scene_parsing_ros.models.trunk import Trunk


@dataclass(frozen=True)
class Percept:
    """One image, as far as the parts that physics does not train. `camera_height` is the given one."""

    tokens: Tensor
    geometry: Geometry
    pyramid: Pyramid
    regions: Regions
    probabilities: Tensor
    camera_height: float | None


@dataclass(frozen=True)
class Prediction:
    geometry: Geometry
    detections: Detections
    layout: Layout


class Heads(nn.Module):
    """`labels` are the cuboids' classes. `surface_labels` are the pixels', and include those and the planes'."""

    def __init__(self, *, labels: Sequence[str], surface_labels: Sequence[str]) -> None:
        super().__init__()
        self.labels, self.surface_labels = tuple(labels), tuple(surface_labels)
        self.floor_class = self.surface_labels.index("floor")
        self.trunk = Trunk()
        self.surfaces = SurfaceHead(classes=len(surface_labels))
        self.prim_rcnn = PrimRcnn(surface_classes=[self.surface_labels.index(label) for label in labels])
        self.layout = LayoutLstm(step_classes=[self.surface_labels.index(label) for label in STEP_LABELS])

    def forward(self, observation: Observation) -> Prediction:
        """For a batch of one image."""
        return self.complete(self.perceive(observation))

    @torch.no_grad()
    def perceive(self, observation: Observation) -> Percept:
        tokens = self.trunk(observation)
        geometry = Geometry.of(observation, self.surfaces(tokens, observation), self.floor_class)
        pyramid = self.prim_rcnn.detector.pyramid(tokens)
        regions, probabilities = self.prim_rcnn.detector.detect(pyramid)
        return Percept(tokens, geometry, pyramid, regions, probabilities, observation.camera_height.item() or None)

    def complete(self, percept: Percept) -> Prediction:
        detections = self.prim_rcnn(percept.pyramid, percept.regions, percept.probabilities, percept.geometry)
        return Prediction(percept.geometry, detections, self.layout(percept.tokens, percept.geometry))
