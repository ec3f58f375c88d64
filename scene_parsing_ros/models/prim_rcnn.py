"""Prim R-CNN (Du et al., section 3.2): a Faster R-CNN with a primitive branch."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from scene_parsing_ros.models.detector import Detector, Pyramid, Regions
from scene_parsing_ros.models.devices import full_precision
from scene_parsing_ros.models.primitives import PrimitiveBranch, Primitives
from scene_parsing_ros.models.region_points import RegionPoints
from scene_parsing_ros.models.surfaces import Geometry

CUES = ("constant", "class logit", "surface agreement", "log uncertainty over size")
UNCALIBRATED = (0.0, 1.0, 0.0, 0.0)


@dataclass(frozen=True)
class Detections:
    """One image's primitives. `scores` and `position_std` are calibrated; `cues` are what the scores are made of."""

    regions: Regions
    primitives: Primitives
    cues: Tensor  # (N, len(CUES))
    scores: Tensor
    position_std: Tensor


class PrimRcnn(nn.Module):
    surface_classes: Tensor
    moving: Tensor
    score_weights: Tensor
    log_std_scale: Tensor

    def __init__(self, *, surface_classes: list[int], moving: list[bool]) -> None:
        """`surface_classes` has, for each object class, its index among the surface head's.

        What is `moving` keeps the detector's own score: a person must be reported, however unsure the range.
        """
        super().__init__()
        self.detector = Detector(classes=len(surface_classes))
        self.branch = PrimitiveBranch(classes=len(surface_classes))
        self.register_buffer("surface_classes", torch.tensor(surface_classes), persistent=False)
        self.register_buffer("moving", torch.tensor(moving), persistent=False)
        # A row each for frames without and with measured depth.
        self.register_buffer("score_weights", torch.tensor([UNCALIBRATED] * 2))
        self.register_buffer("log_std_scale", torch.zeros(2))

    def primitives(self, pyramid: Pyramid, regions: Regions, geometry: Geometry) -> Primitives:
        with full_precision(regions.boxes.device):
            seen = RegionPoints.of(geometry, regions, self.surface_classes)
        primitives: Primitives = self.branch(pyramid, regions, seen)
        return primitives

    def forward(self, pyramid: Pyramid, regions: Regions, probabilities: Tensor, geometry: Geometry) -> Detections:
        """From what the detector found in one image."""
        primitives = self.primitives(pyramid, regions, geometry)
        relative_std = primitives.log_std - primitives.log_size.mean(1) - math.log(0.15)
        cues = torch.stack(
            [torch.ones_like(probabilities), probabilities.logit(0.01), primitives.agreement, relative_std], 1
        )
        row = geometry.measured.any().long()
        scores = (cues * self.score_weights[row]).sum(1).sigmoid()
        scores = torch.where(self.moving[regions.classes], probabilities * (0.9 + 0.1 * scores), scores)
        return Detections(regions, primitives, cues, scores, (primitives.log_std + self.log_std_scale[row]).exp())
