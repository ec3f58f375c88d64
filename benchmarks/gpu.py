"""The parse on a GPU, beside the paper's detector on the same one. It needs no ROS."""

from collections.abc import Callable
from pathlib import Path
from statistics import median

import torch
import typer
from measuring import frames_of, hardware, milliseconds, papers_detector

from scene_parsing_ros.geometry import Frame
from scene_parsing_ros.pipeline import SceneParser
from scene_parsing_ros.settings import Settings


def main(dataset: Path | None = None, frames: int = 64) -> None:
    """Median times for 640x480, over the sample frames or an Omni3D dataset's."""
    images, parser = frames_of(dataset, frames), SceneParser(Settings(device="cuda"))
    stages: dict[str, Callable[[Frame], object]] = {
        "the whole parse": parser.parse,
        "  of which the networks": parser.predict,
        "    of which the backbone": lambda frame: parser.backbone(frame.image),
    }
    print(f"{torch.cuda.get_device_name()}; {hardware()}")
    for name, stage in stages.items():
        _print_time(name, stage, images)
    print(f"peak GPU memory in tensors: {torch.cuda.max_memory_allocated() / 2**20:.0f} MB")
    detector = papers_detector("cuda")
    _print_time("the paper's detector", lambda _: detector(), images)


def _print_time(name: str, stage: Callable[[Frame], object], frames: list[Frame]) -> None:
    def to_its_end(frame: Frame) -> None:
        stage(frame)
        torch.cuda.synchronize()

    print(f"{name:28}{median(milliseconds(to_its_end, frame) for frame in frames):7.1f} ms")


if __name__ == "__main__":
    typer.run(main)
