"""What runs the frozen encoder: ONNX Runtime on a CPU, and a CUDA graph in half precision on a GPU."""

import functools
import logging
import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from scene_parsing_ros.geometry import Pixels
from scene_parsing_ros.models.encoders import ENCODERS, PATCH
from scene_parsing_ros.settings import Precision
from scene_parsing_ros.storage import cache_folder, replacing

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # before its first import

Runtime = Callable[[Pixels], Tensor]  # from (1, H, W, 3) bytes to (1, tokens, channels)
KEPT_SHAPES = 3
WARM_UP_RUNS = 3


def on_cpu(name: str, precision: Precision) -> Runtime:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    graph = _onnx_graph(name, precision)

    @functools.lru_cache(KEPT_SHAPES)
    def session(height: int, width: int) -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = torch.get_num_threads(), 3
        options.add_session_config_entry("session.force_spinning_stop", "1")  # torch's threads run next
        options.add_free_dimension_override_by_name("height", height)
        options.add_free_dimension_override_by_name("width", width)
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    return lambda images: torch.from_numpy(session(*images.shape[1:3]).run(None, {"images": images})[0])


def _onnx_graph(name: str, precision: Precision) -> Path:
    """It is cached, which keeps transformers' slow import off a warm start."""
    encoder = ENCODERS[name]
    graph = cache_folder("backbone") / f"{name}-{encoder.pretrained.sha256[:12]}-{encoder.channels}-{precision}.onnx"
    if graph.exists():
        return graph
    source = _onnx_graph(name, "float32") if precision == "reduced" else encoder()
    logging.disable(logging.WARNING)  # both tools talk about operators that we do not use
    try:
        with replacing(graph) as scratch, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            _quantise(source, scratch) if isinstance(source, Path) else _export(source, scratch)
    finally:
        logging.disable(logging.NOTSET)
    return graph


def _export(encoder: torch.nn.Module, path: Path) -> None:
    example = torch.zeros(1, 24 * PATCH, 32 * PATCH, 3, dtype=torch.uint8)
    program = torch.onnx.export(
        encoder, (example,), dynamic_shapes=({1: "height", 2: "width"},), dynamo=True, verbose=False
    )
    assert program is not None
    model = program.model_proto
    del model.graph.value_info[:]  # the exporter's shapes are at odds with those that the quantiser infers
    path.write_bytes(model.SerializeToString())


def _quantise(source: Path, path: Path) -> None:
    """Linear layers get 8-bit inputs and 7-bit weights; with all 8, AVX2's sums of two products would overflow."""
    import onnx
    from onnxruntime.quantization import quantize_dynamic

    quantize_dynamic(onnx.load(source), path, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)


def on_cuda(name: str, precision: Precision, device: torch.device) -> Runtime:
    """Bytes are sent to the device and normalised there."""
    model = ENCODERS[name]().to(device, torch.float16 if precision == "reduced" else torch.float32)

    @functools.lru_cache(KEPT_SHAPES)
    def captured(shape: tuple[int, ...]) -> tuple[torch.cuda.CUDAGraph, Tensor, Tensor]:
        images, graph, aside = (
            torch.zeros(shape, dtype=torch.uint8, device=device),
            torch.cuda.CUDAGraph(),
            torch.cuda.Stream(),
        )
        aside.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(aside):
            for _ in range(WARM_UP_RUNS):
                model(images)
        torch.cuda.current_stream().wait_stream(aside)
        with torch.cuda.graph(graph, capture_error_mode="thread_local"):
            tokens = model(images)
        return graph, images, tokens

    def run(pixels: Pixels) -> Tensor:
        with torch.inference_mode(False), torch.no_grad():  # its tensors outlive any one caller's mode
            graph, images, tokens = captured(pixels.shape)
            images.copy_(torch.from_numpy(pixels))
            graph.replay()
            return tokens.to(torch.float32, copy=True)

    return run
