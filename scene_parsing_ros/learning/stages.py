"""The paper's three stages (section 4.1) as one objective: supervised; with physics (P); and without labels (FT)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from scene_parsing_ros.learning.batches import make_batch
from scene_parsing_ros.learning.examples import Example
from scene_parsing_ros.learning.losses import box_losses, supervised_losses, total
from scene_parsing_ros.learning.stability_loss import StabilityLoss
from scene_parsing_ros.models.detector import Regions
from scene_parsing_ros.models.devices import reduced_precision
from scene_parsing_ros.models.heads import Heads, Percept, SceneHeads

PHYSICS_WEIGHT = 0.3
SCENES_A_STEP = 4


@dataclass(frozen=True)
class Stages:
    """`shares` weigh the `pools` of labelled examples.

    Every second step takes frames without 3D labels instead, if there are any: `unlabelled` ones teach stability, and
    `boxed` ones teach the detector their 2D boxes.
    """

    heads: SceneHeads
    device: torch.device
    pools: Sequence[Sequence[Example]]
    shares: Sequence[float]
    batch_size: int
    stability: StabilityLoss
    physics_on_labelled: bool = False
    unlabelled: Sequence[Callable[[], Percept]] = ()
    boxed: Sequence[Example] = ()

    def __call__(self, step: int, random: np.random.Generator) -> Tensor:
        if step % 2 and (self.unlabelled or self.boxed):
            return self._on_unlabelled(random) + self._on_boxed(random)
        pools = [
            self.pools[int(i)]
            for i in random.choice(len(self.pools), self.batch_size, p=np.divide(self.shares, sum(self.shares)))
        ]
        with reduced_precision(self.device):
            batch = make_batch([pool[int(random.integers(len(pool)))] for pool in pools], random, self.device)
            loss = total(supervised_losses(self.heads.train(), batch))
        if not self.physics_on_labelled:
            return loss
        self.heads.eval()
        seen = [
            self.heads.perceive(
                batch.observation.one(index),
                Regions.of_one_image(target.boxes, target.classes) if self.heads.needs_boxes else None,
            )
            for index, target in enumerate(batch.targets[:SCENES_A_STEP])
        ]
        return loss + PHYSICS_WEIGHT * self.stability(self.heads, seen, random)

    def _on_unlabelled(self, random: np.random.Generator) -> Tensor:
        if not self.unlabelled:
            return torch.tensor(0.0)
        self.heads.eval()
        chosen = random.integers(len(self.unlabelled), size=SCENES_A_STEP).tolist()
        return PHYSICS_WEIGHT * self.stability(self.heads, [self.unlabelled[index]() for index in chosen], random)

    def _on_boxed(self, random: np.random.Generator) -> Tensor:
        if not self.boxed:
            return torch.tensor(0.0)
        assert isinstance(self.heads, Heads)
        chosen = random.integers(len(self.boxed), size=self.batch_size).tolist()
        with reduced_precision(self.device):
            batch = make_batch([self.boxed[index] for index in chosen], random, self.device)
            return total(box_losses(self.heads.train(), batch))
