"""Training under `torchrun`: each rank takes its own batch, and gradients are averaged."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import torch
from torch import distributed, nn

PREPARATION_TIMEOUT = timedelta(hours=24)  # the other ranks wait while the first labels and caches


@contextmanager
def process_group(device: torch.device) -> Iterator[None]:
    """Does nothing outside `torchrun`."""
    if "RANK" not in os.environ:
        yield
        return
    gpus = torch.cuda.device_count() if device.type == "cuda" else 0
    if gpus:
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]) % gpus)
    backend = "nccl" if gpus >= int(os.environ["LOCAL_WORLD_SIZE"]) else "gloo"  # NCCL cannot share a GPU
    distributed.init_process_group(backend, timeout=PREPARATION_TIMEOUT)
    try:
        yield
    finally:
        distributed.destroy_process_group()


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


@contextmanager
def first_rank_first() -> Iterator[None]:
    """The first rank fills the caches, and the others then find them full."""
    if distributed.is_initialized() and rank() > 0:
        distributed.barrier()
    yield
    if distributed.is_initialized() and rank() == 0:
        distributed.barrier()


def average_gradients(model: nn.Module) -> None:
    """A batch with no objects leaves some parameters without a gradient, which counts as zero."""
    if not distributed.is_initialized():
        return
    parameters = list(model.parameters())
    flat = torch.cat([(torch.zeros_like(p) if p.grad is None else p.grad).flatten() for p in parameters])
    distributed.all_reduce(flat.div_(distributed.get_world_size()))
    for parameter, gradient in zip(parameters, flat.split([p.numel() for p in parameters]), strict=True):
        parameter.grad = gradient.view_as(parameter)
