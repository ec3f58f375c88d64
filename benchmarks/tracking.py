"""Tracks beside single frames: steadiness and identities on a real bag, and accuracy on rendered walks."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
import typer

from scene_parsing_ros.evaluation.detection import Comparison, score_detections
from scene_parsing_ros.evaluation.steadiness import Steadiness
from scene_parsing_ros.geometry import Cuboid, Frame, Scene
from scene_parsing_ros.io.calibration import Lens
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.io.sources import read_frames
from scene_parsing_ros.learning.examples import CachedBackbone
from scene_parsing_ros.pipeline import SceneParser
from scene_parsing_ros.settings import Settings
from scene_parsing_ros.tracking.tracker import Tracker, Tracks
from scene_parsing_ros.tracking.view import View

FURNITURE = ("sofa", "table", "chair")


def main(bag: Path, walks: list[Path], weights: Path | None = None) -> None:
    """`walks` are folders that `scene-parsing render --bag` wrote."""
    backbone = CachedBackbone(torch.device("cpu"))
    for name, depth in (("RGB, TF", False), ("RGB, depth, TF", True)):
        parser = SceneParser(Settings(depth=depth, weights=weights, device="cpu"), backbone=backbone)
        print(name)
        _print_steadiness(list(_tracked(bag, parser)))
        single, fused = [], []
        for walk in walks:
            truth = Dataset(walk / "dataset.json")
            for index, (frame, scene, tracks, _) in enumerate(_tracked(walk / "bag", parser)):
                single.append(Comparison(scene, truth.objects(index)))
                fused.append(Comparison(replace(scene, cuboids=_in_view(tracks, frame, scene)), truth.objects(index)))
        for kind, frames in (("single frames", single), ("tracks", fused)):
            scores = score_detections(frames)
            figures = ", ".join(f"mAP@{at} {scores.mean_average_precision(at):.1f}" for at in (0.15, 0.25, 0.5))
            print(f"  walks, {kind}: {figures}, precision {scores.precision:.2f}, recall {scores.recall:.2f}")


def _tracked(bag: Path, parser: SceneParser) -> Iterator[tuple[Frame, Scene, Tracks, float]]:
    tracker = Tracker()
    for frame in read_frames(bag, Lens(), parser.settings):
        assert isinstance(frame, Frame)
        scene, start = parser.parse(frame), time.process_time()
        yield frame, tracker.update(frame, scene), tracker.tracks(), time.process_time() - start


def _in_view(tracks: Tracks, frame: Frame, scene: Scene) -> tuple[Cuboid, ...]:
    """In the optical frame. A frame's truth has only what is in view, so the other tracks are left out."""
    assert frame.fixed_from_camera is not None
    view = View(replace(scene, cuboids=(), planes=()), None, frame.fixed_from_camera)
    back = np.linalg.inv(frame.fixed_from_camera)
    shown = [c for c in tracks.cuboids if c.id in tracks.seen or view.sees(c.corners, 0).any()]
    return tuple(cuboid.transformed(back[:3, :3], back[:3, 3]) for cuboid in shown)


def _print_steadiness(run: list[tuple[Frame, Scene, Tracks, float]]) -> None:
    steadiness = Steadiness()
    steps = [steadiness.update(frame, scene, tracks) for frame, scene, tracks, _ in run]
    for kind in ("single", "tracked"):
        print(
            f"  bag, {kind}: centres move {100 * np.median([m for step in steps for m in getattr(step, kind)]):.1f} cm"
        )
    renamed, seen = (
        sum(c.label in FURNITURE for step in steps for c in getattr(step, kind)) for kind in ("renamed", "seen")
    )
    print(f"  bag: {renamed} changes of identity in {seen} detections of {', '.join(FURNITURE)}")
    print(f"  bag: tracking takes {1000 * np.mean([seconds for *_, seconds in run]):.1f} ms a frame")


if __name__ == "__main__":
    typer.run(main)
