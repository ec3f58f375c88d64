"""What the benchmarks share: the baseline, frames and a stopwatch."""

import os
import platform
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import cv2
import torch
from torchvision.models.detection import fasterrcnn_resnet50_fpn

from scene_parsing_ros.geometry import Frame
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.samples import sample_frames


def papers_detector(device: str = "cpu") -> Callable[[], object]:
    """The baseline: Faster R-CNN on a ResNet-50 FPN, eager float32, on one random 640x480 image."""
    torch.manual_seed(0)
    model = fasterrcnn_resnet50_fpn(weights=None, weights_backbone=None, min_size=480, max_size=640)
    model, image = model.to(device).eval(), torch.rand(3, 480, 640).to(device)
    run = torch.inference_mode()(lambda: model([image]))
    run()
    return run


def milliseconds(call: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    call(*arguments)
    return 1000 * (time.perf_counter() - start)


def frames_of(dataset: Path | None, count: int, width: int = 640, height: int = 480) -> list[Frame]:
    """RGB frames spread over a dataset, or the samples, at one size."""
    if dataset is None:
        frames = sample_frames() * (count // len(sample_frames()))
    else:
        source = Dataset(dataset)
        frames = [source.frame(index * len(source) // count, with_depth=False) for index in range(count)]
    return [at_size(frame, width, height) for frame in frames]


def at_size(frame: Frame, width: int, height: int) -> Frame:
    """Without its pose."""
    rows = min(round(frame.camera.width * height / width), frame.camera.height)
    top = (frame.camera.height - rows) // 2
    camera = frame.camera.cropped(0, top, frame.camera.width, rows).resized(width, height)
    image = cv2.resize(frame.image[top : top + rows], (width, height))
    depth = None if frame.depth is None else frame.depth[top : top + rows]
    return replace(frame, image=image, camera=camera, depth=depth, up=None, camera_height=None)


def memory_mb(process_id: int, field: str = "VmHWM") -> float:
    """Resident memory: the peak, or with VmRSS the present."""
    status = Path(f"/proc/{process_id}/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) / 1024


def hardware() -> str:
    return f"{platform.machine()}, {os.cpu_count()} cores, {torch.get_num_threads()} threads, torch {torch.__version__}"
