"""Finetuning's cost: scoring a scene's samples, and what a run through the service takes from the node."""

import itertools
import re
import subprocess
import tempfile
import time
from pathlib import Path

import torch
import typer
from measuring import hardware, memory_mb, milliseconds

import scene_parsing_ros.srv as srv
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.learning.stability_loss import SceneDistribution, StabilityLoss
from scene_parsing_ros.models.observation import Observation
from scene_parsing_ros.physics.stability import DEFAULT_PROTOCOL, PAPER_PROTOCOL
from scene_parsing_ros.pipeline import SceneParser
from scene_parsing_ros.ros.driver import Driver, running_node
from scene_parsing_ros.samples import EXAM
from scene_parsing_ros.settings import Settings

SCENES = 8
TRAINING_FROM = 0.15  # of the progress


def main(bag: Path, seconds: float = 30) -> None:
    """The bag is played over and over at twice its speed, so that the node never waits for an image."""
    print(hardware())
    _print_scoring()
    with tempfile.TemporaryDirectory() as folder, running_node(["device:=cpu", f"finetune_folder:={folder}"]) as node:
        node.node.destroy_publisher(node.images)
        place = ["--ros-args", "-r", f"__ns:={node.node.get_namespace()}"]
        with subprocess.Popen(["bag_player", bag, "--passes=0", "--rate=2", *place]) as player:
            try:
                node.spin_until(lambda: node.received["cuboids"])
                _print_rates(node, seconds)
            finally:
                player.terminate()


def _print_scoring() -> None:
    parser, exam = SceneParser(Settings(device="cpu")), Dataset(EXAM)
    knowledge, scenes = parser.refiner.knowledge, []
    for frame in map(exam.frame, range(SCENES)):
        percept = parser.heads.perceive(Observation.of(frame, parser.backbone(frame.image)))
        scenes.append(SceneDistribution.of(parser.heads, percept, 0.5, knowledge))
    times = []
    for loss in (StabilityLoss(knowledge, protocol) for protocol in (DEFAULT_PROTOCOL, PAPER_PROTOCOL)):
        torch.manual_seed(0)
        times.append(sum(milliseconds(loss.of_scene, scene) for scene in scenes) / SCENES)
    print(
        f"15 samples of a scene: {times[0]:.0f} ms, against {times[1]:.0f} ms for 50 s: {times[1] / times[0]:.0f} times"
    )


def _print_rates(node: Driver, seconds: float) -> None:
    def rate() -> float:
        for messages in node.received.values():
            messages.clear()
        node.spin_until(lambda: False, seconds)
        return len(node.received["cuboids"]) / seconds

    def progress() -> float:
        return float(node.call("finetune", srv.Finetune, command="status").progress)

    alone, start = rate(), time.monotonic()
    started = node.call("finetune", srv.Finetune, command="start")
    print(f"start answered in {1000 * (time.monotonic() - start):.0f} ms: {started.message}")
    for _ in itertools.takewhile(lambda _: progress() < TRAINING_FROM, range(600)):
        node.spin_until(lambda: False, 1)
    first, beside = progress(), rate()
    print(f"the node: {alone:.1f} Hz alone, {beside:.1f} Hz ({beside / alone:.0%}) while the trainer runs")
    left = (1 - first) / (progress() - first) * seconds
    print(f"at that pace the run takes {(time.monotonic() - seconds - start + left) / 60:.0f} minutes")
    [trainer] = re.findall(r"process (\d+)", started.message)
    print(f"peak memory: node {memory_mb(node.process.pid):.0f} MB, trainer {memory_mb(int(trainer)):.0f} MB")


if __name__ == "__main__":
    typer.run(main)
