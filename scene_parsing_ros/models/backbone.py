"""The frozen encoder: compiled by OpenVINO on a CPU, half precision on CUDA."""

import functools
import math
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import cv2
import torch
from torch import Tensor
from torch.nn import functional

from scene_parsing_ros.geometry import Pixels
from scene_parsing_ros.models.encoders import DEFAULT_ENCODER, ENCODERS, PATCH
from scene_parsing_ros.settings import DEFAULT_PATCHES
from scene_parsing_ros.storage import cache_folder, replacing

TOKENS = 32 * 24  # of the heads' grid
MIN_TOKENS_A_SIDE = 8


def token_grid(width: int, height: int, tokens: int = TOKENS) -> tuple[int, int]:
    """Columns and rows of about so many tokens, in the image's own aspect ratio."""
    rows = round(math.sqrt(tokens * height / width))
    rows = min(max(rows, MIN_TOKENS_A_SIDE), tokens // MIN_TOKENS_A_SIDE)
    return round(tokens / rows), rows


def fit_to_tokens(image: Pixels, tokens: int = TOKENS) -> Pixels:
    """The image with one of the backbone's patches to a token."""
    columns, rows = token_grid(image.shape[1], image.shape[0], tokens)
    size = (columns * PATCH, rows * PATCH)
    # Area averaging is quick only for whole factors, and bilinear aliases only beyond a factor of two.
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2), interpolation=cv2.INTER_AREA)
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


class Backbone:
    """Image in, (1, channels, rows, columns) features out. `name` is one of `ENCODERS`.

    Time grows with the `patches` that the encoder sees. Its features are stretched to the heads' grid, which is fixed.
    """

    def __init__(self, device: torch.device, name: str = DEFAULT_ENCODER, patches: int = DEFAULT_PATCHES) -> None:
        self.name, self.patches = name, patches
        self._run = _on_cuda(name, device) if device.type == "cuda" else _on_openvino(name)

    def __call__(self, image: Pixels) -> Tensor:
        return self.encode(image, self.patches)

    def encode(self, image: Pixels, patches: int) -> Tensor:
        fitted, (columns, rows) = fit_to_tokens(image, patches), token_grid(image.shape[1], image.shape[0])
        tokens = self._run(fitted[None]).reshape(1, fitted.shape[0] // PATCH, fitted.shape[1] // PATCH, -1)
        return functional.interpolate(tokens.permute(0, 3, 1, 2), (rows, columns), mode="bilinear")


def _on_cuda(name: str, device: torch.device) -> Callable[[Pixels], Tensor]:
    model = ENCODERS[name]().to(device, torch.float16)
    return lambda images: model(torch.from_numpy(images).to(device)).float()


def _on_openvino(name: str) -> Callable[[Pixels], Tensor]:
    openvino = import_openvino()
    core, graph = openvino.Core(), _converted_graph(name, openvino)

    @functools.lru_cache(maxsize=3)
    def compiled(shape: tuple[int, ...]) -> Any:
        model = core.read_model(graph)
        model.reshape(list(shape))
        options = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_NUM_THREADS": torch.get_num_threads()}
        return core.compile_model(model, "CPU", options | {"ENABLE_CPU_PINNING": False})

    return lambda images: torch.from_numpy(compiled(images.shape)(images)[0])


def import_openvino() -> ModuleType:
    """OpenVINO reports its own import unless its telemetry package is missing, so make it missing."""
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    return openvino


def _converted_graph(name: str, openvino: ModuleType) -> Path:
    """OpenVINO's form of the backbone. It is cached, which keeps transformers' slow import off a warm start."""
    encoder, version = ENCODERS[name], openvino.__version__.split("-")[0]
    graph = cache_folder("backbone") / f"{name}-{encoder.pretrained.sha256[:12]}-{encoder.channels}-{version}.xml"
    if not graph.exists():
        example = torch.zeros(1, 24 * PATCH, 32 * PATCH, 3, dtype=torch.uint8)
        any_size = dict.fromkeys((1, 2), torch.export.Dim.AUTO)
        model = openvino.convert_model(torch.export.export(encoder(), (example,), dynamic_shapes=(any_size,)))
        with replacing(graph) as scratch:
            openvino.save_model(model, scratch, compress_to_fp16=False)
            scratch.with_suffix(".bin").replace(graph.with_suffix(".bin"))
    return graph
