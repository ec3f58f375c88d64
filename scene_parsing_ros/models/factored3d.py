"""Factored3D (Tulsiani et al. 2018, as in Du et al., section 3.2): a cuboid for each 2D box that it is given."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import roi_align

from scene_parsing_ros.models.detector import TOKEN_SIDE, Pyramid, Regions
from scene_parsing_ros.models.devices import full_precision
from scene_parsing_ros.models.encoders import FEATURE_STD, CoarseAndFineResNet18
from scene_parsing_ros.models.heads import Percept, SceneHeads
from scene_parsing_ros.models.observation import Observation
from scene_parsing_ros.models.prim_rcnn import Detections
from scene_parsing_ros.models.primitives import YAW_BINS, Primitives, decode_yaw
from scene_parsing_ros.models.region_points import RegionPoints
from scene_parsing_ros.models.surfaces import Geometry
from scene_parsing_ros.models.trunk import USUAL_DEPTH

FINE_SIDE = 4
COARSE_GRID = (2, 3)
WIDTH, BOX_WIDTH = 300, 50
OUTLINE = 7


def _perceptron(inputs: int, width: int) -> nn.Sequential:
    return nn.Sequential(nn.Flatten(), nn.Linear(inputs, width), nn.LayerNorm(width), nn.ReLU())


class Factored3d(SceneHeads):
    """It sees neither a box's class nor its points. Gravity and the planes come from the shared heads."""

    needs_boxes = True
    surface_classes: Tensor

    def __init__(self, *, labels: Sequence[str], surface_labels: Sequence[str]) -> None:
        super().__init__(labels=labels, surface_labels=surface_labels, backbone="resnet18")
        self.fine = _perceptron(CoarseAndFineResNet18.FINE_CHANNELS * FINE_SIDE**2, WIDTH)
        self.coarse = _perceptron(CoarseAndFineResNet18.COARSE_CHANNELS * math.prod(COARSE_GRID), WIDTH)
        self.box = nn.Sequential(nn.Linear(OUTLINE, BOX_WIDTH), nn.ReLU(), nn.Linear(BOX_WIDTH, BOX_WIDTH))
        self.hidden = nn.Sequential(nn.Linear(2 * WIDTH + BOX_WIDTH, WIDTH), nn.ReLU(), _perceptron(WIDTH, WIDTH))
        self.output = nn.Linear(WIDTH, 8 + YAW_BINS)
        nn.init.normal_(self.output.weight, std=0.005)
        self.register_buffer("surface_classes", torch.tensor(self.surface_indices(labels)), persistent=False)

    def pyramid(self, observation: Observation) -> Pyramid:
        widths = [CoarseAndFineResNet18.FINE_CHANNELS, CoarseAndFineResNet18.COARSE_CHANNELS]
        fine, coarse = (observation.features.float() / FEATURE_STD).split(widths, 1)
        return {"fine": fine, "coarse": functional.adaptive_avg_pool2d(coarse, COARSE_GRID)}

    @torch.no_grad()
    def perceive(self, observation: Observation, given: Regions | None = None) -> Percept:
        if given is None:
            raise ValueError("Factored3D finds no objects: give it their 2D boxes")
        tokens, geometry = self.survey(observation)
        certain = torch.ones(len(given.classes), device=tokens.device)
        return Percept(tokens, geometry, self.pyramid(observation), given, certain, observation.given_height)

    def detections(self, percept: Percept) -> Detections:
        """Every box is an object, so scores stay near 1 and only rank the cuboids by their uncertainty."""
        primitives = self.primitives(percept.pyramid, percept.regions, percept.geometry)
        position_std = primitives.log_std.exp()
        scores = 1 - 0.1 * position_std.tanh()
        return Detections(percept.regions, primitives, scores[:, None], scores, position_std)

    def primitives(self, pyramid: Pyramid, regions: Regions, geometry: Geometry) -> Primitives:
        with full_precision(regions.boxes.device):
            seen = RegionPoints.of(geometry, regions, self.surface_classes)
            fine = roi_align(pyramid["fine"], regions.rois, FINE_SIDE, 1 / TOKEN_SIDE, sampling_ratio=2, aligned=True)
        parts = [self.fine(fine), self.coarse(pyramid["coarse"])[regions.images], self.box(seen.outline)]
        hidden = self.hidden(torch.cat(parts, 1)).float()
        with full_precision(hidden.device):
            log_range, shift, log_size, log_std, yaw_logits = self.output(hidden).split([1, 3, 3, 1, YAW_BINS], 1)
            ray = functional.normalize(seen.points, dim=-1).mean(1)
        return Primitives(
            camera_from_view=seen.camera_from_view,
            center=functional.normalize(ray, dim=-1) * USUAL_DEPTH * (0.3 * log_range).exp() + 0.2 * shift,
            log_size=0.3 * log_size,
            yaw=decode_yaw(yaw_logits.detach()),
            yaw_logits=yaw_logits,
            log_std=log_std[:, 0] - 1,
            mask_logits=torch.zeros_like(seen.likelihood),
            agreement=seen.likelihood.mean(1),
            measured_points=torch.full_like(seen.points, torch.nan),
        )
