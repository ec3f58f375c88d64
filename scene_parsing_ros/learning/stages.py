"""The paper's three stages (section 4.1) as one objective: supervised; with physics (P); and without labels (FT)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from scene_parsing_ros.learning.batches import make_batch
from scene_parsing_ros.learning.examples import Example
from scene_parsing_ros.learning.losses import supervised_losses, total
from scene_parsing_ros.learning.stability_loss import StabilityLoss
from scene_parsing_ros.models.devices import reduced_precision
from scene_parsing_ros.models.heads import Heads, Percept

PHYSICS_WEIGHT = 0.3
SCENES_A_STEP = 4


@dataclass(frozen=True)
class Stages:
    """`shares` weigh the `pools` of labelled examples. With `unlabelled` frames, every second step takes those."""

    heads: Heads
    device: torch.device
    pools: Sequence[Sequence[Example]]
    shares: Sequence[float]
    batch_size: int
    stability: StabilityLoss
    physics_on_labelled: bool = False
    unlabelled: Sequence[Callable[[], Percept]] = ()

    def __call__(self, step: int, random: np.random.Generator) -> Tensor:
        if self.unlabelled and step % 2:
            self.heads.eval()
            chosen = random.integers(len(self.unlabelled), size=SCENES_A_STEP)
            return PHYSICS_WEIGHT * self.stability(self.heads, [self.unlabelled[index]() for index in chosen], random)
        pools = [
            self.pools[i]
            for i in random.choice(len(self.pools), self.batch_size, p=np.divide(self.shares, sum(self.shares)))
        ]
        with reduced_precision(self.device):
            batch = make_batch([pool[int(random.integers(len(pool)))] for pool in pools], random, self.device)
            loss = total(supervised_losses(self.heads.train(), batch))
        if not self.physics_on_labelled:
            return loss
        self.heads.eval()
        seen = [self.heads.perceive(batch.observation.one(i)) for i in range(min(SCENES_A_STEP, self.batch_size))]
        return loss + PHYSICS_WEIGHT * self.stability(self.heads, seen, random)
