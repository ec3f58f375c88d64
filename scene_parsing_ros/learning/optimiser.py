"""The one training loop: AdamW with a cosine schedule."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.learning.checkpoints import restore_checkpoint, save_checkpoint
from scene_parsing_ros.learning.ranks import average_gradients, rank

WARM_UP_SHARE = 0.03
MAX_GRADIENT_NORM = 3.0
CHECKPOINT_SECONDS = 30.0

Objective = Callable[[int, np.random.Generator], Tensor]


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    weight_decay: float = 0.0
    seed: int = 0

    def rate(self, step: int) -> float:
        progress = (step + 1) / (self.steps + 1)
        return self.learning_rate * min(progress / WARM_UP_SHARE, 1) * (1 + math.cos(math.pi * progress)) / 2


def optimise(
    model: nn.Module, objective: Objective, schedule: Schedule, checkpoint: Path | None = None
) -> Iterator[tuple[int, float]]:
    """Yields the steps done and the loss. Each step has its own seed, so a resumed run equals an unbroken one."""
    matrices = [parameter for parameter in model.parameters() if parameter.ndim > 1]
    vectors = [parameter for parameter in model.parameters() if parameter.ndim <= 1]
    groups = [{"params": matrices, "weight_decay": schedule.weight_decay}, {"params": vectors, "weight_decay": 0.0}]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    done, saved_at = restore_checkpoint(checkpoint, model, optimizer) if checkpoint else 0, time.monotonic()
    for step in range(done, schedule.steps):
        random = np.random.default_rng([schedule.seed, step, rank()])
        torch.manual_seed(random.integers(2**31))
        loss = objective(step, random)
        optimizer.zero_grad()
        loss.backward()
        average_gradients(model)
        if not torch.nn.utils.clip_grad_norm_(model.parameters(), MAX_GRADIENT_NORM, foreach=True).isfinite():
            raise SceneParsingError(f"Training diverged at step {step}. Check the labels, or lower the learning rate.")
        for group in optimizer.param_groups:
            group["lr"] = schedule.rate(step)
        optimizer.step()
        due = time.monotonic() - saved_at > CHECKPOINT_SECONDS or step + 1 == schedule.steps
        if checkpoint and rank() == 0 and due:
            save_checkpoint(checkpoint, step + 1, model, optimizer)
            saved_at = time.monotonic()
        yield step + 1, loss.item()
