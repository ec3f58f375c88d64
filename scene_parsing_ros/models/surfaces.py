"""The surface head: class, depth and normal for each cell; gravity and camera height for each image."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from scene_parsing_ros.geometry.labels import FLOOR_LABELS, OUTDOOR_SURFACES, WALL_LABELS
from scene_parsing_ros.models.devices import full_precision
from scene_parsing_ros.models.observation import CELLS_PER_TOKEN, Observation
from scene_parsing_ros.models.trunk import USUAL_DEPTH, WIDTH

USUAL_HEIGHT = 1.3
MIN_FLOOR_DROP = 0.05  # floor that is nearer the horizon than this slope says little about the height
FLOOR_CELLS_FOR_HALF_TRUST = 100
KINDS = (FLOOR_LABELS, ("ceiling",), WALL_LABELS, OUTDOOR_SURFACES)  # sets of classes
FLOOR, CEILING, WALL, OUTDOORS = range(len(KINDS))


@dataclass(frozen=True)
class Surfaces:
    """The head's own estimates, in the optical frame."""

    class_logits: Tensor  # (B, H, W, classes)
    log_depth: Tensor  # (B, H, W)
    normals: Tensor  # (B, H, W, 3)
    up: Tensor  # (B, 3)
    log_height: Tensor  # (B,)


@dataclass(frozen=True)
class Geometry:
    """The best available: measurements where there are any, and estimates elsewhere. It carries no gradient."""

    probabilities: Tensor  # (B, H, W, classes)
    kinds: Tensor  # (B, H, W, len(KINDS)), the probability of each
    rays: Tensor  # (B, H, W, 3)
    points: Tensor  # (B, H, W, 3)
    normals: Tensor  # (B, H, W, 3)
    measured: Tensor  # (B, H, W), whether the depth sensor gave the point
    up: Tensor  # (B, 3)
    camera_height: Tensor  # (B,)

    @classmethod
    @torch.no_grad()
    def of(cls, observation: Observation, surfaces: Surfaces, kind_of_class: Tensor) -> "Geometry":
        measured, given_height = observation.depth > 0, observation.camera_height
        probabilities = surfaces.class_logits.softmax(-1)
        kinds = (probabilities @ kind_of_class).float()
        up = torch.where(observation.up.any(1, keepdim=True), observation.up, surfaces.up)
        # Estimates are brought to the scale of the measured points or, failing those, of the camera's height.
        by_depth = _median(observation.depth.log() - surfaces.log_depth, measured)
        drop = -(observation.rays * up[:, None, None]).sum(-1)
        on_floor = (kinds[..., FLOOR] > 0.5) & (drop > MIN_FLOOR_DROP)
        count = on_floor.sum((1, 2))
        seen_height = _median(drop.log() + surfaces.log_depth, on_floor).nan_to_num(0)
        log_height = surfaces.log_height.lerp(seen_height, count / (count + FLOOR_CELLS_FOR_HALF_TRUST))
        by_height = torch.where(given_height > 0, given_height.log() - log_height, 0)
        log_scale = torch.where(by_depth.isnan(), by_height, by_depth)
        depth = torch.where(measured, observation.depth, (surfaces.log_depth + log_scale[:, None, None]).exp())
        return cls(
            probabilities=probabilities,
            kinds=kinds,
            rays=observation.rays,
            points=observation.rays * depth[..., None],
            normals=surfaces.normals.detach(),
            measured=measured,
            up=up,
            camera_height=torch.where(given_height > 0, given_height, (surfaces.log_height + log_scale).exp()),
        )

    @property
    def outdoors(self) -> bool:
        """For a batch of one image."""
        return bool(self.kinds[..., OUTDOORS].mean() > 0.5)


def _median(cells: Tensor, chosen: Tensor) -> Tensor:
    """Of each image's chosen cells; NaN if there are none."""
    return torch.where(chosen, cells, torch.nan).flatten(1).nanmedian(1).values


def tokens_to_cells(tokens: Tensor) -> Tensor:
    """Deal each token's channels out to its cells: (B, h, w, 4 C) to (B, 2 h, 2 w, C)."""
    batch, rows, columns, _ = tokens.shape
    dealt = tokens.reshape(batch, rows, columns, CELLS_PER_TOKEN, CELLS_PER_TOKEN, -1).transpose(2, 3)
    return dealt.reshape(batch, rows * CELLS_PER_TOKEN, columns * CELLS_PER_TOKEN, -1)


class SurfaceHead(nn.Module):
    def __init__(self, *, classes: int) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU())
        self.classes = nn.Linear(WIDTH, classes * CELLS_PER_TOKEN**2)
        self.shape = nn.Linear(WIDTH, 4 * CELLS_PER_TOKEN**2)
        self.votes = nn.Linear(WIDTH, 6)
        for layer in (self.shape, self.votes):
            nn.init.normal_(layer.weight, std=0.005)

    def forward(self, tokens: Tensor, observation: Observation) -> Surfaces:
        hidden = self.hidden(tokens)
        class_logits = tokens_to_cells(self.classes(hidden)).float()
        with full_precision(tokens.device):
            shape = tokens_to_cells(self.shape(hidden.float()))
            # Every token votes on the camera's pose, with a weight of its own choosing.
            up, up_weight, height, height_weight = self.votes(hidden.float()).flatten(1, 2).split([3, 1, 1, 1], -1)
            upright = up.new_tensor([0.0, -1.0, 0.0])
            return Surfaces(
                class_logits=class_logits,
                log_depth=shape[..., 0] + (USUAL_DEPTH * observation.zoom).log()[:, None, None],
                normals=functional.normalize(shape[..., 1:], dim=-1),
                up=functional.normalize(upright + (up * up_weight.softmax(1)).sum(1) / 2, dim=-1),
                log_height=(height * height_weight.softmax(1)).sum((1, 2)) + up.new_tensor(USUAL_HEIGHT).log(),
            )
