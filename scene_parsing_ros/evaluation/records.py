"""All that is measured in one frame, in a form that adds up over any choice of frames."""

import math
from collections import Counter
from collections.abc import Collection

import numpy as np
from pydantic import Field

from scene_parsing_ros.evaluation.detection import IOU_THRESHOLDS, OPERATING_IOU, POOLED, POOLED_THRESHOLDS, Comparison
from scene_parsing_ros.evaluation.layout import PIXEL_STEP, depth_ratios
from scene_parsing_ros.evaluation.regions import Sums, region_sums
from scene_parsing_ros.geometry import CONFIDENT, Cuboid, Frame, Scene, Truth
from scene_parsing_ros.geometry.depth import resample, zero_holes
from scene_parsing_ros.geometry.labels import PAPER_LABELS
from scene_parsing_ros.geometry.surfaces import nearest_surfaces
from scene_parsing_ros.typed_yaml import Strict

DEPTH_TOLERANCES = (1.25, 1.05)


class Found(Strict):
    """A true object at `distance`, and the errors of the confident cuboid that finds it, if one does."""

    distance: float
    center: float | None = None  # metres
    size: float | None = None  # relative, the mean of three sides
    yaw: float | None = None  # degrees, modulo a quarter turn


class FrameRecord(Strict):
    """`outcomes[label][IoU]` has each counted cuboid's score, negated if it is wrong; `totals` the true objects.

    `sums` are of the figures that are ratios, and `samples` of those that are medians.
    """

    id: int | str
    stamp_ns: int | None = None
    outcomes: dict[str, dict[float, list[float]]] = Field(default_factory=dict)
    totals: dict[str, int] = Field(default_factory=dict)
    objects: list[Found] = Field(default_factory=list)
    sums: Sums = Field(default_factory=dict)
    samples: dict[str, list[float]] = Field(default_factory=dict)
    relations: dict[str, tuple[int, int]] = Field(default_factory=dict)  # how many hold, of those tried


def against_objects(record: FrameRecord, scene: Scene, truth: Truth, known: Collection[str]) -> None:
    """`known` are the labels that the whole truth has. Cuboids of other classes are neither right nor wrong."""
    comparison = Comparison(scene, truth.objects)
    labels = {box.label for box in (*scene.cuboids, *(true.cuboid for true in truth.objects)) if box.label in known}
    pooled = set(PAPER_LABELS) & set(known)
    groups = [(label, {label}, IOU_THRESHOLDS) for label in sorted(labels)] + [(POOLED, pooled, POOLED_THRESHOLDS)]
    for name, group, thresholds in groups:
        matches = {at: comparison.match(group, at) for at in thresholds}
        record.outcomes[name] = {at: np.where(m.hits, m.scores, -m.scores).tolist() for at, m in matches.items()}
        record.totals[name] = matches[thresholds[0]].total
    pairs = [
        pair for label in labels for pair in comparison.pairs({label}, OPERATING_IOU) if pair[0].score >= CONFIDENT
    ]
    finders = {true: guess for guess, true in pairs}
    record.objects.extend(_found(true.cuboid, finders.get(true.cuboid)) for true in truth.objects if true.valid)
    right = sum(true is not None for _, true in pairs)
    record.sums["f_score"] = 2 * right, len(pairs) + len(record.objects)


def _found(true: Cuboid, guess: Cuboid | None) -> Found:
    distance = float(np.linalg.norm(true.center))
    if guess is None:
        return Found(distance=distance)
    x, y, _ = true.rotation.T @ guess.rotation[:, 0]
    quarters = round((turn := math.degrees(math.atan2(y, x))) / 90)
    size = np.abs(guess.size[[1, 0, 2] if quarters % 2 else [0, 1, 2]] / true.size - 1).mean()
    return Found(
        distance=distance, center=math.dist(guess.center, true.center), size=size, yaw=abs(turn - 90 * quarters)
    )


def against_pixels(record: FrameRecord, scene: Scene, frame: Frame, truth: Truth) -> None:
    """`frame` has the input's depth, whether the parser was given it or not."""
    if frame.depth is not None and truth.classes is not None:
        ratios = depth_ratios(scene.planes, frame, truth)
        record.sums.update({f"layout@{at}": (100.0 * (ratios < at).sum(), len(ratios)) for at in DEPTH_TOLERANCES})
    record.sums.update(region_sums(scene, frame, truth))


def without_truth(record: FrameRecord, scene: Scene, frame: Frame) -> None:
    """Against the input's own gravity and depth; and which relations hold."""
    tried, holding = Counter(r.name for r in scene.relations), Counter(r.name for r in scene.relations if r.holds)
    record.relations.update({name: (holding[name], count) for name, count in tried.items()})
    if frame.up is not None:
        record.samples["up_median_deg"] = [math.degrees(math.acos(np.clip(frame.up @ scene.up, -1, 1)))]
    if frame.depth is not None:
        columns, rows = (max(side // (2 * PIXEL_STEP), 1) for side in (frame.camera.width, frame.camera.height))
        measured, rays = (
            zero_holes(resample(frame.depth, columns, rows)).ravel(),
            scene.camera.resized(columns, rows).rays(),
        )
        confident = [cuboid for cuboid in scene.cuboids if cuboid.score >= CONFIDENT]
        depth, _ = nearest_surfaces(rays.reshape(-1, 3)[measured > 0], scene.planes, confident)
        ratios = depth / measured[measured > 0]
        agree = (ratios < DEPTH_TOLERANCES[0]) & (ratios > 1 / DEPTH_TOLERANCES[0])
        record.sums["depth_agreement"] = 100.0 * agree.sum(), len(agree)
