"""The convolutions that all heads share."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from scene_parsing_ros.models.devices import full_precision
from scene_parsing_ros.models.encoders import FEATURE_STD
from scene_parsing_ros.models.observation import CELLS_PER_TOKEN, Observation

WIDTH = 192
BOTTLENECK = 112
BLOCKS = 3
GEOMETRY_CHANNELS = 12
USUAL_DEPTH = 2.7
HIDDEN_TOKEN_SHARE = 0.08


class Block(nn.Module):
    """A residual 3x3 convolution that also hears the mean of the whole image."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.local = nn.Conv2d(WIDTH, BOTTLENECK, 3, padding=1)
        self.whole = nn.Linear(WIDTH, BOTTLENECK)
        self.mix = nn.Linear(BOTTLENECK, WIDTH)

    def forward(self, tokens: Tensor) -> Tensor:
        normed = self.norm(tokens)
        local = self.local(normed.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        return tokens + self.mix(functional.relu(local + self.whole(normed.mean((1, 2), keepdim=True))))


class Trunk(nn.Module):
    """An observation to (B, token rows, token columns, WIDTH)."""

    def __init__(self, *, channels: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout2d(0.2)
        self.appearance = nn.Linear(channels, WIDTH)
        self.geometry = nn.Sequential(
            nn.Linear(GEOMETRY_CHANNELS * CELLS_PER_TOKEN**2, 96), nn.ReLU(), nn.Linear(96, WIDTH)
        )
        self.blocks = nn.Sequential(*(Block() for _ in range(BLOCKS)), nn.LayerNorm(WIDTH))

    def forward(self, observation: Observation) -> Tensor:
        with full_precision(observation.rays.device):
            cells = _geometry_channels(observation).permute(0, 3, 1, 2)
        geometry = functional.pixel_unshuffle(cells, CELLS_PER_TOKEN).permute(0, 2, 3, 1)
        appearance = self.appearance(self.dropout(observation.features).permute(0, 2, 3, 1)) / FEATURE_STD
        if self.training:  # hide some tokens, so that their neighbours learn to speak for them
            appearance = appearance * (torch.rand_like(appearance[..., :1]) > HIDDEN_TOKEN_SHARE)
        return self.blocks(appearance + self.geometry(geometry))


def _geometry_channels(observation: Observation) -> Tensor:
    """Per cell: its ray, what the depth sensor saw, and where the pose puts the horizon and the floor."""
    rays, depth, up = observation.rays, observation.depth, observation.up[:, None, None]
    height, zoom = observation.camera_height[:, None, None], observation.zoom[:, None, None]
    measured, has_up = depth > 0, up.any(-1).expand_as(depth)
    has_height = has_up & (height > 0)
    rise = (rays * up).sum(-1)
    floor_depth = height / (-rise).clamp(min=1e-3)

    def log_depth(metres: Tensor) -> Tensor:
        return 2 * (metres / (zoom * USUAL_DEPTH)).clamp(0.05, 5).log()

    points = rays * depth[..., None]
    along_y, along_x = torch.gradient(points, dim=(1, 2))
    normals = functional.normalize(torch.linalg.cross(along_y, along_x), dim=-1) * measured[..., None]
    channels = [
        2 * rays[..., 0],
        2 * rays[..., 1],
        measured,
        measured * log_depth(depth),
        has_up,
        2 * rise,
        has_height,
        has_height * log_depth(floor_depth),
        has_height * 3 * (height.clamp(min=0.05) / 1.3).log(),
    ]
    return torch.cat([torch.stack([channel.float() for channel in channels], -1), normals], -1)
