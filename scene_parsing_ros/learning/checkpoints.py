"""A training run's state on disk, so that it resumes after a stop. Nothing is pickled."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import nn

from scene_parsing_ros.storage import replacing


def save_checkpoint(path: Path, step: int, model: nn.Module, optimizer: torch.optim.Optimizer) -> None:
    tensors = {f"model/{name}": tensor for name, tensor in model.state_dict().items()} | {"step": torch.tensor(step)}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": tensor for name, tensor in state.items()}
    with replacing(path) as scratch:
        save_file({name: tensor.contiguous() for name, tensor in tensors.items()}, scratch)


def restore_checkpoint(path: Path, model: nn.Module, optimizer: torch.optim.Optimizer) -> int:
    """The number of steps already done: 0 if there is no checkpoint."""
    if not path.exists():
        return 0
    tensors = load_file(path)
    model.load_state_dict({name: tensors[f"model/{name}"] for name in model.state_dict()})
    state: dict[int, dict[str, torch.Tensor]] = {}
    for key, tensor in tensors.items():
        if key.startswith("optimizer/"):
            _, index, name = key.split("/")
            state.setdefault(int(index), {})[name] = tensor.clone()
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return int(tensors["step"])
