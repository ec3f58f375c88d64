"""What the heads are given: backbone features, the lens, and any measured depth and pose."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from scene_parsing_ros.geometry import Camera, Frame, unit
from scene_parsing_ros.geometry.depth import resample, zero_holes
from scene_parsing_ros.models.backbone import token_grid

CELLS_PER_TOKEN = 2  # along each side; every per-pixel output is at this resolution
REFERENCE_FOCAL = 60.0  # cells


def cell_camera(camera: Camera) -> Camera:
    columns, rows = token_grid(camera.width, camera.height)
    return camera.resized(columns * CELLS_PER_TOKEN, rows * CELLS_PER_TOKEN)


@dataclass(frozen=True)
class Observation:
    """A batch, with cells in the middle axes and vectors in the last. Zero stands for unknown."""

    features: Tensor  # (B, channels, token rows, token columns)
    rays: Tensor  # (B, H, W, 3)
    depth: Tensor  # (B, H, W)
    up: Tensor  # (B, 3)
    camera_height: Tensor  # (B,)

    @classmethod
    def of(cls, frame: Frame, features: Tensor) -> "Observation":
        camera = cell_camera(frame.camera)
        depth = np.zeros((1, 1)) if frame.depth is None else frame.depth
        known = (
            camera.rays(),
            zero_holes(resample(depth, camera.width, camera.height)),
            np.zeros(3) if frame.up is None else unit(frame.up),
            frame.camera_height or 0.0,
        )
        return cls(features, *(torch.tensor(part, dtype=torch.float32, device=features.device)[None] for part in known))

    def one(self, index: int) -> "Observation":
        """A batch of one of its images, in single precision."""
        return Observation(*(part[index : index + 1].float() for part in vars(self).values()))

    def unmeasured(self) -> "Observation":
        """Without depth or pose."""
        return Observation(self.features, self.rays, *map(torch.zeros_like, (self.depth, self.up, self.camera_height)))

    @property
    def given_height(self) -> float | None:
        """The camera's, for a batch of one image."""
        return self.camera_height.item() or None

    @property
    def zoom(self) -> Tensor:
        """(B,) focal length over the reference. Things that look the same are this many times as far."""
        step = self.rays[:, 1, 1] - self.rays[:, 0, 0]
        return (step[:, 0] * step[:, 1]).rsqrt() / REFERENCE_FOCAL
