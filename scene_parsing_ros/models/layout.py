"""The layout LSTM (Du et al., section 3.3): floor, ceiling, then walls from left to right."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from scene_parsing_ros.models.devices import full_precision
from scene_parsing_ros.models.surfaces import CEILING, FLOOR, WALL, Geometry, tokens_to_cells
from scene_parsing_ros.models.trunk import WIDTH

MAX_WALLS = 5
STEP_KINDS = (FLOOR, CEILING) + (WALL,) * MAX_WALLS
FIRST_WALL = STEP_KINDS.index(WALL)
HIDDEN = 192
KEY = 32


@dataclass(frozen=True)
class Layout:
    """One plane a step, in the optical frame, and the cells that it claims."""

    existence_logits: Tensor  # (B, steps)
    normals: Tensor  # (B, steps, 3)
    offsets: Tensor  # (B, steps)
    shifts: Tensor  # (B, steps), how far to set each plane back once it is fitted to its cells
    cell_logits: Tensor  # (B, steps, H, W)


class LayoutLstm(nn.Module):
    """Each step attends to some cells, and predicts its plane as a correction to the one through their points."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.Sequential(
            nn.Conv2d(WIDTH, 32, 2, stride=2),
            nn.ReLU(),
            nn.AdaptiveAvgPool2d((2, 8)),
            nn.Flatten(),
            nn.Linear(512, HIDDEN),
        )
        self.appearance = nn.Linear(WIDTH, 4 * KEY)
        self.place = nn.Linear(7, KEY)
        self.key = nn.Sequential(nn.ReLU(), nn.Linear(KEY, KEY))
        self.lstm = nn.LSTMCell(HIDDEN + 2 * KEY + 2, HIDDEN)
        self.query = nn.Linear(HIDDEN, KEY + 1)
        self.output = nn.Sequential(nn.Linear(HIDDEN + KEY + 1, 96), nn.ReLU(), nn.Linear(96, 5))
        self.setback = nn.Linear(HIDDEN + KEY + 1, 1, bias=False)  # zero until physics trains it
        nn.init.zeros_(self.setback.weight)

    def forward(self, tokens: Tensor, geometry: Geometry) -> Layout:
        points, normals = geometry.points.flatten(1, 2), geometry.normals.flatten(1, 2)
        own_offset = -(points * normals).sum(-1, keepdim=True)
        place = [3 * geometry.rays.flatten(1, 2)[..., :2], 2 * normals, own_offset.clamp(0, 8), points[..., 2:].log()]
        keys = self.key(tokens_to_cells(self.appearance(tokens)).flatten(1, 2) + self.place(torch.cat(place, -1)))
        scene = self.encoder(tokens.permute(0, 3, 1, 2))
        with full_precision(tokens.device):
            return self._unroll(scene.float(), keys.float(), geometry)

    def _unroll(self, scene: Tensor, keys: Tensor, geometry: Geometry) -> Layout:
        values = torch.cat([keys, geometry.points.flatten(1, 2), geometry.normals.flatten(1, 2)], -1)
        likelihoods = [geometry.kinds.flatten(1, 2)[..., kind] for kind in STEP_KINDS]
        state = (scene.tanh(), torch.zeros_like(scene))
        glimpse, unclaimed, steps = scene.new_zeros(len(scene), KEY + 1), torch.ones_like(likelihoods[0]), []
        for step, likelihood in enumerate(likelihoods):
            remaining = (likelihood * unclaimed).clamp(min=1e-4)
            left_over, _, _ = _pool(values.detach(), remaining)
            state = self.lstm(torch.cat([scene, glimpse, left_over], -1), state)
            query, bias = self.query(state[0]).split([KEY, 1], -1)
            cell_logits = (query[:, None] @ keys.transpose(1, 2))[:, 0] + bias + remaining.log()
            claimed = cell_logits.sigmoid()
            glimpse, point, normal = _pool(values, claimed**2 + 1e-8)
            unclaimed = unclaimed * (1 - claimed.detach())
            summary = torch.cat([state[0], glimpse], -1)
            existence, turn, correction = self.output(summary).split([1, 3, 1], -1)
            normal = functional.normalize((geometry.up if step == 0 else normal) + 0.1 * turn, dim=-1)
            offset = geometry.camera_height if step == 0 else -(normal * point).sum(-1)
            offset, shift = offset + 0.1 * correction[:, 0], 0.1 * self.setback(summary)[:, 0]
            steps.append((existence[:, 0], normal, offset, shift, cell_logits.view_as(geometry.measured)))
        return Layout(*(torch.stack(parts, 1) for parts in zip(*steps, strict=True)))


def _pool(values: Tensor, weights: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The weighted cells' mean key with their log area, their mean point, and their mean normal."""
    total = weights.sum(1, keepdim=True)
    key, point, normal = ((weights[:, None] @ values)[:, 0] / total).split([KEY, 3, 3], -1)
    return torch.cat([key, total.log1p() / 3], -1), point, normal
