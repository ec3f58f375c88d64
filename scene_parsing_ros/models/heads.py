"""Every trained part, as one module."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from scene_parsing_ros.geometry.labels import MOVING_LABELS
from scene_parsing_ros.models.detector import Pyramid, Regions
from scene_parsing_ros.models.encoders import DEFAULT_ENCODER, ENCODERS
from scene_parsing_ros.models.layout import Layout, LayoutLstm
from scene_parsing_ros.models.observation import Observation
from scene_parsing_ros.models.prim_rcnn import Detections, PrimRcnn
from scene_parsing_ros.models.surfaces import KINDS, Geometry, SurfaceHead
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


class SceneHeads(nn.Module):
    """What the paper's two systems share: all but the cuboids.

    `labels` are the cuboids' classes. `surface_labels` are the pixels', and include those and the planes'.
    """

    needs_boxes = False
    kind_of_class: Tensor

    def __init__(self, *, labels: Sequence[str], surface_labels: Sequence[str], backbone: str) -> None:
        super().__init__()
        self.labels, self.surface_labels, self.backbone = tuple(labels), tuple(surface_labels), backbone
        membership = torch.tensor([[float(label in kind) for kind in KINDS] for label in surface_labels])
        self.register_buffer("kind_of_class", membership, persistent=False)
        self.trunk = Trunk(channels=ENCODERS[backbone].channels)
        self.surfaces = SurfaceHead(classes=len(surface_labels))
        self.layout = LayoutLstm()

    def surface_indices(self, labels: Sequence[str]) -> list[int]:
        return [self.surface_labels.index(label) for label in labels]

    def forward(self, observation: Observation, given: Regions | None = None) -> Prediction:
        """For a batch of one image. The 2D boxes are detected unless they are `given`."""
        return self.complete(self.perceive(observation, given))

    def survey(self, observation: Observation) -> tuple[Tensor, Geometry]:
        tokens = self.trunk(observation)
        return tokens, Geometry.of(observation, self.surfaces(tokens, observation), self.kind_of_class)

    def complete(self, percept: Percept) -> Prediction:
        return Prediction(percept.geometry, self.detections(percept), self.layout(percept.tokens, percept.geometry))

    @abstractmethod
    def perceive(self, observation: Observation, given: Regions | None = None) -> Percept: ...

    @abstractmethod
    def detections(self, percept: Percept) -> Detections: ...


class Heads(SceneHeads):
    """With Prim R-CNN: the system that parses."""

    def __init__(
        self, *, labels: Sequence[str], surface_labels: Sequence[str], backbone: str = DEFAULT_ENCODER
    ) -> None:
        super().__init__(labels=labels, surface_labels=surface_labels, backbone=backbone)
        self.prim_rcnn = PrimRcnn(
            surface_classes=self.surface_indices(labels), moving=[label in MOVING_LABELS for label in labels]
        )

    @torch.no_grad()
    def perceive(self, observation: Observation, given: Regions | None = None) -> Percept:
        tokens, geometry = self.survey(observation)
        detector = self.prim_rcnn.detector
        pyramid = detector.pyramid(tokens)
        regions, probabilities = (given, tokens.new_ones(len(given.classes))) if given else detector.detect(pyramid)
        return Percept(tokens, geometry, pyramid, regions, probabilities, observation.given_height)

    def detections(self, percept: Percept) -> Detections:
        return self.prim_rcnn(percept.pyramid, percept.regions, percept.probabilities, percept.geometry)
