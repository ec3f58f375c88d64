"""What each part of refinement adds, from RGB alone; and what refinement does to true cuboids."""

from pathlib import Path

import numpy as np
import torch
import typer
from scoring import HEADER, MIN_SCORE, labelled_frames, print_row

from scene_parsing_ros.commonsense.refiner import PAPER_ITERATIONS
from scene_parsing_ros.commonsense.requests import answer_request
from scene_parsing_ros.geometry import Plane, iou
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.learning.examples import CachedBackbone
from scene_parsing_ros.pipeline import SceneParser
from scene_parsing_ros.settings import Settings


def main(dataset: Path, weights: Path | None = None) -> None:
    labelled = labelled_frames(Dataset(dataset))
    settings = Settings(min_score=MIN_SCORE, depth=False, pose=False, weights=weights, device="cpu")
    parser = SceneParser(settings, backbone=CachedBackbone(torch.device("cpu")))
    known = parser.refiner.knowledge
    variants: list[tuple[str, dict[str, object], dict[str, object]]] = [
        ("raw", {"refine": False}, {}),
        ("physics", {"iterations": 0}, {"size_weight": 0, "relations": {}}),
        ("physics, type I", {"iterations": 0}, {"relations": {}}),
        ("physics, type II", {"iterations": 0}, {"size_weight": 0}),
        ("physics, types I and II", {"iterations": 0}, {}),
        (f"and {settings.iterations} iterations (default)", {}, {}),
        (f"and {PAPER_ITERATIONS} iterations", {"iterations": PAPER_ITERATIONS}, {}),
    ]
    print(HEADER)
    for name, options, knowledge in variants:
        parser.settings, parser.refiner.knowledge = (
            settings.model_copy(update=options),
            known.model_copy(update=knowledge),
        )
        print_row(name, [parser.parse(frame) for frame, _ in labelled], labelled)

    overlaps: list[float] = []
    stable: list[bool] = []
    for frame, truth in labelled:
        if frame.up is not None and frame.camera_height:
            cuboids = [true.cuboid for true in truth.objects if true.valid]
            refined = answer_request(parser.refiner, cuboids, [Plane("floor", frame.up, frame.camera_height)]).refined
            overlaps += map(iou, cuboids, refined.cuboids)
            stable += [cuboid.stable for cuboid in refined.cuboids]
    print(f"\nTrue cuboids over the true floor: mean IoU {np.mean(overlaps):.3f}, {np.mean(stable):.3f} stable")


if __name__ == "__main__":
    typer.run(main)
