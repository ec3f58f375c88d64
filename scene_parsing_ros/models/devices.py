"""Which processor runs the networks, and in what precision."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from scene_parsing_ros.errors import SceneParsingError


def choose_device(name: str) -> torch.device:
    """The device for `auto`, `cpu` or `cuda`."""
    if name == "cpu":
        return torch.device("cpu")
    if torch.cuda.is_available():
        return torch.device("cuda")
    if name == "cuda":
        raise SceneParsingError("PyTorch finds no CUDA device. Check the driver and torch's build, or use device cpu.")
    return torch.device("cpu")


def reduced_precision(device: torch.device) -> torch.autocast:
    """bfloat16 where the processor computes it natively. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, dtype=torch.bfloat16, enabled=native)


def full_precision(device: torch.device) -> torch.autocast:
    """For geometry inside a reduced-precision block: bfloat16 resolves only 2 cm at 4 m."""
    return torch.autocast(device.type, enabled=False)


@contextmanager
def within_memory() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise SceneParsingError("The GPU is out of memory. Free some of it, or use device cpu.") from error
