"""Prim R-CNN's primitive branch (Du et al., section 3.2): per class, a size, a translation and 24 rotation bins."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import roi_align

from scene_parsing_ros.models.detector import PYRAMID_WIDTH, TOKEN_SIDE, Pyramid, Regions
from scene_parsing_ros.models.devices import full_precision
from scene_parsing_ros.models.region_points import SIDE, RegionPoints, quarter_phase, turned

YAW_BINS = 24
SAMPLE_WIDTH = 96
HIDDEN = 256
REACH = 3.0  # metres from the anchor, beyond which a point is just far
ROOM_RANGE = 6.0
EXTENT_SHARPNESS = 15.0  # per metre, of the soft minimum and maximum


def remoteness(ranges: Tensor) -> Tensor:
    """1 within a room, and beyond it in proportion to the range, as errors are."""
    return (ranges / ROOM_RANGE).clamp(min=1)


@dataclass(frozen=True)
class Primitives:
    """One upright cuboid a region, in the region's view frame."""

    camera_from_view: Tensor  # (N, 3, 3)
    center: Tensor  # (N, 3)
    log_size: Tensor  # (N, 3), along the axes that `yaw` gives
    yaw: Tensor  # (N,)
    yaw_logits: Tensor  # (N, YAW_BINS)
    log_std: Tensor  # (N,), of the centre along each axis
    mask_logits: Tensor  # (N, SIDE * SIDE), which samples lie on the object
    agreement: Tensor  # (N,), the surface head's probability of the class over those samples
    measured_points: Tensor  # (N, SIDE * SIDE, 3), NaN where the depth sensor gave none


class PerClassLinear(nn.Module):
    """A layer for each class, as a correction to a shared one so that rare classes learn from common ones."""

    def __init__(self, inputs: int, outputs: int, classes: int) -> None:
        super().__init__()
        self.shared = nn.Linear(inputs, outputs)
        self.own = nn.Linear(inputs, outputs * classes)
        self.outputs = outputs
        nn.init.normal_(self.shared.weight, std=0.005)
        nn.init.zeros_(self.own.weight)

    def forward(self, hidden: Tensor, classes: Tensor) -> Tensor:
        own = self.own(hidden).unflatten(1, (-1, self.outputs))[torch.arange(len(classes)), classes]
        return self.shared(hidden) + 0.5 * own


class PrimitiveBranch(nn.Module):
    """First finds the object's samples and its yaw, then measures those samples along the box's own axes."""

    def __init__(self, *, classes: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(classes, SAMPLE_WIDTH)
        nn.init.normal_(self.embedding.weight, std=0.2)
        self.position = nn.Parameter(0.2 * torch.randn(SIDE * SIDE, SAMPLE_WIDTH))
        self.appearance = nn.Linear(PYRAMID_WIDTH, SAMPLE_WIDTH)
        self.surface = nn.Linear(11, SAMPLE_WIDTH)
        self.context = nn.Sequential(
            nn.Linear(SAMPLE_WIDTH, 12), nn.Flatten(), nn.Linear(12 * SIDE * SIDE, HIDDEN), nn.ReLU()
        )
        self.broadcast = nn.Linear(HIDDEN, SAMPLE_WIDTH)
        self.mask = nn.Sequential(nn.ReLU(), nn.Linear(SAMPLE_WIDTH, 1))
        self.yaw_hidden = nn.Sequential(nn.Linear(HIDDEN + SAMPLE_WIDTH + 4, HIDDEN), nn.ReLU())
        self.yaw = PerClassLinear(HIDDEN, YAW_BINS + 2, classes)
        self.aligned = nn.Sequential(nn.Linear(7, SAMPLE_WIDTH), nn.ReLU(), nn.Linear(SAMPLE_WIDTH, SAMPLE_WIDTH))
        self.measurements = nn.Linear(22, HIDDEN)
        self.summary = nn.Linear(HIDDEN + 3 * SAMPLE_WIDTH, HIDDEN)
        self.box_hidden = nn.Sequential(nn.ReLU(), nn.Linear(HIDDEN, HIDDEN), nn.ReLU())
        self.box = PerClassLinear(HIDDEN, 8, classes)

    def forward(self, pyramid: Pyramid, regions: Regions, seen: RegionPoints) -> Primitives:
        samples = self._samples(pyramid, regions, seen)
        context = self.context(samples)
        mask_logits = self.mask(samples + self.broadcast(context)[:, None])[..., 0].float()
        mask = mask_logits.sigmoid()[..., None]
        weights = functional.normalize(mask**2 + 1e-6, p=1, dim=1)
        anchor = (weights * seen.points).sum(1)

        phases = torch.stack([(weights * quarter_phase(seen.normals)).sum(1), seen.room_phase], 1)
        hidden = self.yaw_hidden(torch.cat([context, (weights * samples).sum(1), phases.flatten(1)], 1))
        yaw_logits = _yaw_logits(self.yaw(hidden, regions.classes).float(), phases)
        yaw = decode_yaw(yaw_logits.detach())

        local = turned(seen.points - anchor[:, None], -yaw[:, None]).clamp(-REACH, REACH)
        aligned = samples + self.aligned(torch.cat([2 * local, turned(seen.normals, -yaw[:, None]), mask], -1))
        aligned = functional.relu(aligned)
        pooled = [hidden, (weights * aligned).sum(1), (mask * aligned).amax(1), self.embedding(regions.classes)]
        measurements = _measurements(seen, anchor, local, weights, yaw)
        hidden = self.box_hidden(self.summary(torch.cat(pooled, 1)) + self.measurements(measurements))
        with full_precision(hidden.device):
            log_size, shift, stretch, log_std = self.box(hidden.float(), regions.classes).split([3, 3, 1, 1], 1)
        return Primitives(
            camera_from_view=seen.camera_from_view,
            center=anchor * (0.1 * stretch).exp() + turned(0.5 * shift, yaw),
            log_size=log_size,
            yaw=yaw,
            yaw_logits=yaw_logits,
            log_std=log_std[:, 0] - 2 + remoteness(anchor.detach().norm(dim=1)).log(),
            mask_logits=mask_logits,
            agreement=(weights[..., 0] * seen.likelihood).sum(1),
            measured_points=torch.where(seen.measured[..., None] > 0, seen.points, torch.nan),
        )

    def _samples(self, pyramid: Pyramid, regions: Regions, seen: RegionPoints) -> Tensor:
        """(N, SIDE * SIDE, SAMPLE_WIDTH): what each sample looks like, and where it is."""
        with full_precision(regions.boxes.device):
            fine = pyramid["fine"].float()
            pooled = roi_align(fine, regions.rois, SIDE, 1 / TOKEN_SIDE, sampling_ratio=1, aligned=True)
        likely = functional.normalize(seen.likelihood + 1e-3, p=1, dim=1)[..., None]
        relative = (seen.points - (likely * seen.points).sum(1, keepdim=True)).clamp(-REACH, REACH)
        above_floor = (seen.points[..., 2] + seen.camera_height[:, None]).clamp(-1, REACH)
        scalars = torch.stack([2 * seen.likelihood, seen.measured, 2 * above_floor], -1)
        surface = torch.cat([2 * relative, seen.normals, quarter_phase(seen.normals), scalars], -1)
        appearance = self.appearance(pooled.flatten(2).transpose(1, 2))
        identity = self.position + self.embedding(regions.classes)[:, None]
        return functional.relu(appearance + self.surface(surface) + identity)


def _measurements(seen: RegionPoints, anchor: Tensor, local: Tensor, weights: Tensor, yaw: Tensor) -> Tensor:
    """(N, 22): the visible extents along the box's axes, and how the camera sees it."""
    both_ways = torch.cat([local, -local], -1)
    extents = ((EXTENT_SHARPNESS * both_ways.clamp(max=1.5) / 3 + 3 * weights.log()).softmax(1) * both_ways).sum(1)
    log_range = anchor.norm(dim=1).clamp(min=0.1).log()
    scalars = [
        yaw.cos(),
        yaw.sin(),
        (2 * yaw).cos(),
        (2 * yaw).sin(),
        log_range,
        2 * (anchor[:, 2] + seen.camera_height).clamp(-1, REACH),
        seen.measured.mean(1),
    ]
    metric_outline = seen.outline[:, :2] + log_range[:, None]
    return torch.cat([2 * extents, torch.stack(scalars, 1), seen.outline, 2 * metric_outline], 1)


def bin_angles(device: torch.device) -> Tensor:
    return torch.arange(YAW_BINS, device=device) * (2 * math.pi / YAW_BINS)


def _yaw_logits(output: Tensor, phases: Tensor) -> Tensor:
    """Free logits, plus learnt trust in the bins that line up with the object's surfaces and with the room's."""
    angles = 4 * bin_angles(output.device)
    lined_up = phases[..., :1] * angles.cos() + phases[..., 1:] * angles.sin()
    return output[:, :YAW_BINS] + (3 * (1 + output[:, YAW_BINS:, None]) * lined_up).sum(1)


def decode_yaw(logits: Tensor) -> Tensor:
    """The box's axes from the mean of all bins modulo a quarter turn, and its front from the likeliest quarter."""
    angles, probabilities = bin_angles(logits.device), logits.softmax(1)
    axes = torch.atan2((probabilities * (4 * angles).sin()).sum(1), (probabilities * (4 * angles).cos()).sum(1)) / 4
    quarters = axes[:, None] + torch.arange(4, device=logits.device) * (math.pi / 2)
    nearby = (quarters[..., None] - angles).cos() > math.cos(math.pi / 4)
    return quarters.gather(1, (nearby * probabilities[:, None]).sum(2).argmax(1, keepdim=True))[:, 0]
