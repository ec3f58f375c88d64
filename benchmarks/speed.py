"""The whole parse beside the paper's detector alone: by preset, by interface and by stage."""

import os
import subprocess
import tempfile
from pathlib import Path
from statistics import mean, median

import typer
from huggingface_hub.constants import HF_HOME
from measuring import frames_of, hardware, memory_mb, milliseconds, papers_detector
from stages import print_stages

import scene_parsing_ros.srv as srv
from scene_parsing_ros.geometry import Frame
from scene_parsing_ros.io.images import write_image
from scene_parsing_ros.messaging.messages import camera_messages
from scene_parsing_ros.pipeline import SceneParser
from scene_parsing_ros.ros.driver import Driver, running_node
from scene_parsing_ros.ros.messages import KIT
from scene_parsing_ros.settings import Settings

FRAMES_PER_BASELINE_RUN = 8

Times = dict[str, list[float]]


def main(dataset: Path | None = None, frames: int = 48, stages: bool = True, cold: bool = True) -> None:
    """Mean times on the CPU, over the sample frames or an Omni3D dataset's."""
    small, large = frames_of(dataset, frames), frames_of(dataset, frames // 3, 1920, 1080)
    parser = SceneParser(Settings(device="cpu"))
    for frame in (small[0], large[0]):
        parser.parse(frame)
    memory = memory_mb(os.getpid())
    times, baseline = _in_python(parser, small, large)
    with running_node(["device:=cpu"]) as driver:
        times |= _through_node(driver, small, large)
        node_memory = memory_mb(driver.process.pid)
    first, whole = _command_line(small[:1]), _command_line(small)
    times["command line, each further 640x480"] = [(whole - first) / (len(small) - 1)]

    print(f"{hardware()}\n\n| | ms | times as fast |\n|---|---|---|\n| the paper's detector | {baseline:.0f} | |")
    for name, values in times.items():
        print(f"| {name} | {mean(values):.0f} | {baseline / mean(values):.1f} |")
    print(f"\npeak memory: Python {memory:.0f} MB, node {node_memory:.0f} MB")
    print(f"first scene after a warm start: {first / 1000:.1f} s")
    if cold:
        with tempfile.TemporaryDirectory() as empty:
            seconds = _command_line(small[:1], XDG_CACHE_HOME=empty, HF_HOME=HF_HOME) / 1000
        print(f"after a cold one, with the backbone downloaded but not converted: {seconds:.1f} s\n")
    if stages:
        print_stages(parser)


def _in_python(parser: SceneParser, small: list[Frame], large: list[Frame]) -> tuple[Times, float]:
    """All in turns, so that they meet the same state of the machine."""
    detector, fast = papers_detector(), SceneParser(Settings(device="cpu", preset="fast"))
    full = SceneParser(Settings(device="cpu", full=True), backbone=parser.backbone)
    fast.parse(small[0])
    full.parse(small[0])
    baseline: list[float] = []
    times: Times = {name: [] for name in ("accurate", "fast", "accurate, 1920x1080", "--full")}
    for index, frame in enumerate(small):
        if index % FRAMES_PER_BASELINE_RUN == 0:
            baseline.append(milliseconds(detector))
            times["--full"].append(milliseconds(full.parse, frame))
        times["accurate"].append(milliseconds(parser.parse, frame))
        times["fast"].append(milliseconds(fast.parse, frame))
        if index % 3 == 0 and index // 3 < len(large):
            times["accurate, 1920x1080"].append(milliseconds(parser.parse, large[index // 3]))
    return {f"Python, {name}": values for name, values in times.items()}, median(baseline)


def _through_node(driver: Driver, small: list[Frame], large: list[Frame]) -> Times:
    times = {}
    for name, batch in (("node, 640x480", small), ("node, 1920x1080", large)):
        driver.parse(batch[0])
        times[name] = [_from_stamp_to_cuboids(driver, frame) for frame in batch]
    services = {
        "refine service, the latest scene": lambda: driver.refine(use_latest=True),
        "finetune service, status": lambda: driver.call("finetune", srv.Finetune, command="status"),
    }
    return times | {name: [milliseconds(call) for _ in range(6)][1:] for name, call in services.items()}


def _from_stamp_to_cuboids(driver: Driver, frame: Frame) -> float:
    header = driver.header()
    messages = camera_messages(KIT, header, frame)
    driver.received["cuboids"].clear()
    elapsed = milliseconds(driver.send, *messages) + milliseconds(driver.spin_until, lambda: driver.received["cuboids"])
    driver.spin_until(lambda: "markers" in driver.answers(header))
    driver.received["markers"].clear()
    return elapsed


def _command_line(frames: list[Frame], **environment: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for index, frame in enumerate(frames):
            write_image(Path(folder, f"{index}.jpg"), frame.image)
        command = ["scene-parsing", "parse", folder, "--fov", "57", "--device", "cpu", "--output", f"{folder}/s.jsonl"]
        return milliseconds(
            lambda: subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
        )


if __name__ == "__main__":
    typer.run(main)
