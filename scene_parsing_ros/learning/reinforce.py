"""Multi-sample REINFORCE (Du et al., section 3.4), for any reward."""

from collections.abc import Callable

import torch
from torch import Tensor

from scene_parsing_ros.geometry import Array

SAMPLES = 15


def reinforce_loss(mean: Tensor, std: Tensor, reward: Callable[[Array], float], samples: int = SAMPLES) -> Tensor:
    """-mean over c of log P(c) (S(c) - mean S), for configurations c drawn from independent normals.

    Since each sample is part of its own baseline, the expected gradient is (1 - 1 / samples) times that of -E[S].
    """
    normal = torch.distributions.Normal(mean, std, validate_args=False)
    drawn = normal.sample((samples,))
    rewards = mean.new_tensor([reward(configuration) for configuration in drawn.cpu().double().numpy()])
    return -((rewards - rewards.mean()) * normal.log_prob(drawn).sum(1)).mean()
