"""Batches in which some frames come with a depth sensor or a pose, so that one network serves every robot."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from scene_parsing_ros.learning.examples import Example
from scene_parsing_ros.learning.targets import Targets
from scene_parsing_ros.models.observation import Observation

DEPTH_SHARE = 0.3
POSE_SHARE = 0.3
HEIGHT_UNKNOWN_SHARE = 0.15  # of poses, as from an IMU alone
# About the error of monocular scale on unseen rooms. Without it the network, which knows its training rooms' scale
# by heart, would learn to ignore a given camera height.
SCALE_LOG_STD = 0.09
DEPTH_NOISE = 0.002  # metres per square metre of depth, as for structured light and stereo
MAX_HOLE_SHARE = 0.5


@dataclass(frozen=True)
class Batch:
    observation: Observation
    targets: list[Targets]

    def stacked(self, name: str) -> Tensor:
        return torch.stack([getattr(target, name) for target in self.targets])

    def joined(self, name: str) -> Tensor:
        """Of all images' objects."""
        return torch.cat([getattr(target, name) for target in self.targets])


def make_batch(examples: Sequence[Example], random: np.random.Generator, device: torch.device) -> Batch:
    targets, sensed = [], []
    for example in examples:
        target = example.targets()
        has_depth, has_up = random.random() < DEPTH_SHARE, random.random() < POSE_SHARE
        has_height = has_up and bool(target.camera_height > 0) and random.random() > HEIGHT_UNKNOWN_SHARE
        if has_height or has_depth:
            target = _scaled(target, float(np.exp(random.normal(0, SCALE_LOG_STD))))
        depth = _as_a_sensor_sees(target.depth, random) if has_depth else torch.zeros_like(target.depth)
        targets.append(target)
        sensed.append((target.rays, depth, target.up * has_up, target.camera_height * has_height))

    def sent(tensor: Tensor) -> Tensor:
        return tensor.to(device, non_blocking=True)  # a blocking copy would wait for the GPU, 17 times an example

    tokens = torch.cat([sent(example.features().permute(0, 2, 3, 1)) for example in examples])
    if not torch.is_autocast_enabled(device.type):
        tokens = tokens.float()
    known = (sent(torch.stack(parts)) for parts in zip(*sensed, strict=True))
    targets = [Targets(*map(sent, vars(target).values())) for target in targets]
    return Batch(Observation(tokens.permute(0, 3, 1, 2), *known), targets)


def _scaled(target: Targets, scale: float) -> Targets:
    lengths = ("depth", "camera_height", "centers", "sizes", "plane_offsets")
    return replace(target, **{name: getattr(target, name) * scale for name in lengths})


def _as_a_sensor_sees(depth: Tensor, random: np.random.Generator) -> Tensor:
    """With noise, patches of holes and a limited range."""
    noise = depth.new_tensor(random.normal(0, DEPTH_NOISE * random.random(), depth.shape))
    coarse = depth.new_tensor(random.random((1, 1, *random.integers(4, 16, 2))))
    patches = functional.interpolate(coarse, depth.shape, mode="bilinear")[0, 0]
    seen = (patches >= patches.quantile(MAX_HOLE_SHARE * random.random() ** 3)) & (depth < random.uniform(4, 20))
    return (depth + noise * depth**2).clamp(min=0) * seen
