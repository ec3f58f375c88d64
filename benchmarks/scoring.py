"""Scores of a dataset's scenes as a row of a Markdown table."""

from collections.abc import Sequence

import numpy as np

from scene_parsing_ros.evaluation.detection import Comparison, DetectionScores, score_detections
from scene_parsing_ros.evaluation.layout import depth_ratios, layout_score
from scene_parsing_ros.geometry import CONFIDENT, Frame, Scene, Truth
from scene_parsing_ros.geometry.labels import PAPER_LABELS
from scene_parsing_ros.io.omni3d import Dataset

Labelled = Sequence[tuple[Frame, Truth]]

COLUMNS = ("mAP@0.15", "mAP@0.25", "mAP@0.5", "precision", "recall", "layout@1.25", "layout@1.05", "stable")
HEADER = f"| | {' | '.join(COLUMNS)} |\n|{'---|' * (len(COLUMNS) + 1)}"
MIN_SCORE = 0.05


def labelled_frames(dataset: Dataset) -> Labelled:
    return [(dataset.frame(index), dataset.truth(index)) for index in range(len(dataset))]


def comparisons(scenes: Sequence[Scene], labelled: Labelled) -> list[Comparison]:
    return [Comparison(scene, truth.objects) for scene, (_, truth) in zip(scenes, labelled, strict=True)]


def print_row(name: str, scenes: Sequence[Scene], labelled: Labelled) -> DetectionScores:
    scores = score_detections(comparisons(scenes, labelled))
    ratios = [depth_ratios(scene.planes, *pair) for scene, pair in zip(scenes, labelled, strict=True)]
    stable = [c.stable for scene in scenes for c in scene.cuboids if c.score >= CONFIDENT and c.label in PAPER_LABELS]
    cells = [f"{scores.mean_average_precision(at):.1f}" for at in (0.15, 0.25, 0.5)]
    cells += [f"{scores.precision:.3f}", f"{scores.recall:.3f}"]
    cells += [*(f"{layout_score(ratios, within):.1f}" for within in (1.25, 1.05)), f"{np.mean(stable):.3f}"]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)
    return scores
