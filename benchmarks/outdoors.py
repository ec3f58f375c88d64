"""Gravity and focal length from lines, and the paper's variants on streets."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
import typer

from scene_parsing_ros.evaluation.figures import Tally
from scene_parsing_ros.evaluation.records import FrameRecord, against_objects, against_pixels, without_truth
from scene_parsing_ros.geometry import Frame, Truth
from scene_parsing_ros.geometry.camera import usual_camera
from scene_parsing_ros.geometry.labels import MOVING_LABELS
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.learning.examples import CachedBackbone
from scene_parsing_ros.learning.views import cropped
from scene_parsing_ros.pipeline import SceneParser
from scene_parsing_ros.settings import Settings

MAX_ZOOM = 2.0
VARIANTS: dict[str, dict[str, object]] = {
    "raw": {"refine": False},
    "none": {"priors": "none"},
    "type II": {"priors": "type-ii"},
    "both": {},
}


def main(york: Path, kitti: Path, streets: Path) -> None:
    """`streets` is what `scene-parsing render --streets --split test` wrote."""
    parser = SceneParser(Settings(device="cpu", min_score=0.05), backbone=CachedBackbone(torch.device("cpu")))
    settings = parser.settings
    _print_camera(parser, Dataset(york))
    print(
        "| | KITTI car AP@0.25 | person | car, no pose | streets mAP@0.25 | orientation | support |\n"
        + "|---" * 7
        + "|"
    )
    for name, options in VARIANTS.items():
        tallies = []
        for path, inputs in ((kitti, {}), (kitti, {"pose": False}), (streets, {"pose": False, "full": True})):
            parser.settings = settings.model_copy(update={"depth": False, **inputs, **options})
            tallies.append(_tally(parser, Dataset(path)))
        (posed, free, _), figures = (tally.tables()["AP@0.25"] for tally in tallies), tallies[2].figures()
        cells = [posed["car"], posed["person"], free["car"]]
        cells += [figures[key] for key in ("mAP@0.25", "orientation_accuracy", "best_spatial_support")]
        print(f"| {name} | {' | '.join(f'{cell:.1f}' for cell in cells)} |", flush=True)
    print({name: f"{n['holds']}/{n['tried']}" for name, n in tallies[2].tables()["relations"].items()})


def _tally(parser: SceneParser, dataset: Dataset) -> Tally:
    records = []
    for index in range(len(dataset)):
        frame, truth, record = dataset.frame(index), dataset.truth(index), FrameRecord(id=index)
        scene = parser.parse(frame)
        against_objects(record, scene, truth, MOVING_LABELS)
        against_pixels(record, scene, frame, truth)
        without_truth(record, scene, frame)
        records.append(record)
    return Tally(records)


def _print_camera(parser: SceneParser, york: Dataset) -> None:
    """Each frame is cropped about its middle, by a seeded zoom."""
    random, ups, truths, errors, stds = np.random.default_rng(0), [], [], [], []
    for frame in map(york.frame, range(len(york))):
        assert frame.up is not None
        ups.append(np.degrees(np.arccos(np.clip(parser.parse(replace(frame, up=None)).up @ frame.up, -1, 1))))
        zoom, whole = MAX_ZOOM ** random.random(), frame.camera
        width, height = round(whole.width / zoom), round(whole.height / zoom)
        crop, _ = cropped(frame, Truth(), (whole.width - width) // 2, (whole.height - height) // 2, width, height)
        scene = parser.parse(
            Frame(np.ascontiguousarray(crop.image), usual_camera(width, height), calibration="estimated")
        )
        truths.append(whole.fx / width)
        errors.append(scene.camera.fx / whole.fx - 1)
        stds.append(scene.log_focal_std)
    constant = min(np.median(np.abs(guess / np.array(truths) - 1)) for guess in np.linspace(0.5, 3, 251))
    print(f"up: median error {np.median(ups):.2f} degrees")
    print(f"focal length: median error {np.median(np.abs(errors)):.1%}; the best constant guess has {constant:.1%}")
    print(f"  {np.mean(np.abs(np.log1p(errors)) < 2 * np.array(stds)):.0%} are within two standard deviations\n")


if __name__ == "__main__":
    typer.run(main)
