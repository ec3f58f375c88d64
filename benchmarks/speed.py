"""The whole parse beside the paper's detector alone, through Python, the command line and the node."""

import os
import subprocess
import tempfile
from pathlib import Path
from statistics import mean, median

import typer
from measuring import frames_of, hardware, memory_mb, milliseconds, papers_detector

from scene_parsing_ros.geometry import Frame
from scene_parsing_ros.io.images import write_image
from scene_parsing_ros.messaging.messages import camera_messages
from scene_parsing_ros.pipeline import SceneParser
from scene_parsing_ros.ros.driver import Driver, running_node
from scene_parsing_ros.ros.messages import KIT
from scene_parsing_ros.settings import Settings

FRAMES_PER_BASELINE_RUN = 8


def main(dataset: Path | None = None, frames: int = 64) -> None:
    """Mean times on the CPU, over the sample frames or an Omni3D dataset's."""
    small, large = frames_of(dataset, frames), frames_of(dataset, frames // 4, 1920, 1080)
    parser = SceneParser(Settings(device="cpu"))
    parser.parse(small[0])
    parser.parse(large[0])
    times = {"Python, 1920x1080": [milliseconds(parser.parse, frame) for frame in large]}
    memory = memory_mb(os.getpid())
    detector, baseline = papers_detector(), []
    for index, frame in enumerate(small):  # in turns, so that both meet the same state of the machine
        if index % FRAMES_PER_BASELINE_RUN == 0:
            baseline.append(milliseconds(detector))
        times.setdefault("Python, 640x480", []).append(milliseconds(parser.parse, frame))
    times["  of which the backbone"] = [milliseconds(parser.backbone, frame.image) for frame in small]
    times["  of which refinement and Bullet"] = _refinement(parser, small)
    with running_node(["device:=cpu"]) as driver:
        for name, batch in (("node, 640x480", small), ("node, 1920x1080", large)):
            driver.parse(batch[0])
            times[name] = [_through_node(driver, frame) for frame in batch]
        node_memory = memory_mb(driver.process.pid)
    first, whole = _command_line(small[:1]), _command_line(small)
    times["command line, each further 640x480"] = [(whole - first) / (len(small) - 1)]

    print(hardware())
    print("the paper's detector".ljust(38) + f"{median(baseline):7.1f} ms")
    for name, values in times.items():
        print(f"{name:38}{mean(values):7.1f} ms  {median(baseline) / mean(values):5.1f} times as fast")
    print(f"command line, start to first scene: {first / 1000:.1f} s")
    print(f"peak memory: Python {memory:.0f} MB, node {node_memory:.0f} MB")


def _refinement(parser: SceneParser, frames: list[Frame]) -> list[float]:
    return [milliseconds(parser.finish, parser.propose(frame)) for frame in frames]


def _through_node(driver: Driver, frame: Frame) -> float:
    """From publishing the image to receiving its cuboids."""
    header = driver.header()
    messages = camera_messages(KIT, header, frame)
    driver.received["cuboids"].clear()
    elapsed = milliseconds(driver.send, *messages) + milliseconds(driver.spin_until, lambda: driver.received["cuboids"])
    driver.spin_until(lambda: "markers" in driver.answers(header))
    driver.received["markers"].clear()
    return elapsed


def _command_line(frames: list[Frame]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for index, frame in enumerate(frames):
            write_image(Path(folder, f"{index}.jpg"), frame.image)
        command = ["scene-parsing", "parse", folder, "--fov", "57", "--device", "cpu", "--output", f"{folder}/s.jsonl"]
        return milliseconds(lambda: subprocess.run(command, check=True, capture_output=True))


if __name__ == "__main__":
    typer.run(main)
