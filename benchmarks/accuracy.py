"""Accuracy on an Omni3D dataset with depth and pixel classes: by input, by class, by distance, and under stress."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
import typer
from scoring import HEADER, MIN_SCORE, Labelled, comparisons, labelled_frames, print_row

from scene_parsing_ros.evaluation.detection import OPERATING_IOU, Comparison
from scene_parsing_ros.geometry import Frame, Scene, Truth
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.learning.calibration import MEDIAN_DISTANCE_IN_STDS
from scene_parsing_ros.learning.examples import CachedBackbone
from scene_parsing_ros.learning.views import cropped
from scene_parsing_ros.pipeline import SceneParser
from scene_parsing_ros.settings import Settings

INPUTS = {
    "RGB": (False, False),
    "RGB, pose": (False, True),
    "RGB, depth": (True, False),
    "RGB, depth, pose": (True, True),
}
FACING_LABELS = ("chair", "sofa", "bed")
ZOOM = 1.3
HOLE_SHARE = 0.3
DISTANCES = ((0, 2), (2, 3), (3, 4), (4, 99))


def main(dataset: Path, weights: Path | None = None, stress: bool = True) -> None:
    labelled, backbone = labelled_frames(Dataset(dataset)), CachedBackbone(torch.device("cpu"))

    def parse(frames: Labelled, inputs: str) -> list[Scene]:
        depth, pose = INPUTS[inputs]
        settings = Settings(min_score=MIN_SCORE, depth=depth, pose=pose, weights=weights, device="cpu")
        parser = SceneParser(settings, backbone=backbone)
        return [parser.parse(frame) for frame, _ in frames]

    print(HEADER)
    scenes = {inputs: parse(labelled, inputs) for inputs in INPUTS}
    scores = {inputs: print_row(inputs, scenes[inputs], labelled) for inputs in INPUTS}
    if stress:
        holed = [(_with_holes(frame), truth) for frame, truth in labelled]
        print_row(f"RGB, depth with {HOLE_SHARE:.0%} missing", parse(holed, "RGB, depth"), labelled)
        zoomed = [_zoomed(*pair) for pair in labelled]
        print_row(f"RGB, zoomed {ZOOM} times", parse(zoomed, "RGB"), zoomed)
    for inputs in INPUTS:
        by_class = ", ".join(f"{label} {ap:.0f}" for label, ap in scores[inputs].average_precision[0.25].items())
        print(f"\n{inputs}\nAP@0.25: {by_class}")
        _print_errors(comparisons(scenes[inputs], labelled), labelled)


def _print_errors(frames: list[Comparison], labelled: Labelled) -> None:
    labels = {true.cuboid.label for frame in frames for true in frame.objects}
    pairs = [pair for frame in frames for label in labels for pair in frame.pairs({label}, OPERATING_IOU)]
    hits = [(guess, true) for guess, true in pairs if true is not None]
    stds = np.array([guess.position_std for guess, _ in hits])
    within = np.array([np.linalg.norm(guess.center - true.center) for guess, true in hits]) / stds
    thirds = [np.median(within[part]) / MEDIAN_DISTANCE_IN_STDS for part in np.array_split(stds.argsort(), 3)]
    print("real error over position_std, from the surest third to the least sure:", np.round(thirds, 2))
    if labelled[0][1].fronts_known:
        cosines = [guess.rotation[:, 0] @ true.rotation[:, 0] for guess, true in hits if true.label in FACING_LABELS]
        print(f"facing within 30 degrees: {np.mean(np.array(cosines) > np.cos(np.pi / 6)):.0%} of {len(cosines)}")

    found = {true for frame in frames for label in labels for _, true in frame.pairs({label}, 0.25)}
    objects = [(true, image.camera) for image, truth in labelled for true in truth.objects if true.valid]
    hit = np.array([true.cuboid in found for true, _ in objects])
    ranges = np.array([np.linalg.norm(true.cuboid.center) for true, _ in objects])
    cut = np.array([min(*t.box[:2], camera.width - t.box[2], camera.height - t.box[3]) < 5 for t, camera in objects])
    parts = {f"{near} to {far} m": (ranges >= near) & (ranges < far) for near, far in DISTANCES}
    parts |= {"whole": ~cut, "cut off": cut}
    print("found at IoU 0.25:", ", ".join(f"{name} {hit[part].mean():.0%}" for name, part in parts.items()))


def _with_holes(frame: Frame) -> Frame:
    assert frame.depth is not None
    random, depth = np.random.default_rng(int(frame.id)), frame.depth.copy()
    while (depth == 0).mean() < HOLE_SHARE:
        (row, column), (rows, columns) = random.integers(depth.shape), random.integers(15, 50, 2)
        depth[max(row - rows, 0) : row + rows, max(column - columns, 0) : column + columns] = 0
    return replace(frame, depth=depth)


def _zoomed(frame: Frame, truth: Truth) -> tuple[Frame, Truth]:
    """The middle of the image. An object with less than 30% of its 2D box left is no longer scored."""
    width, height = round(frame.camera.width / ZOOM), round(frame.camera.height / ZOOM)
    return cropped(frame, truth, (frame.camera.width - width) // 2, (frame.camera.height - height) // 2, width, height)


if __name__ == "__main__":
    typer.run(main)
