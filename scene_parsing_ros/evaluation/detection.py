"""Matching cuboids to the truth, and average precision."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from scene_parsing_ros.geometry import CONFIDENT, Array, Camera, Cuboid, Mask, Scene, TrueObject, iou

IOU_THRESHOLDS = (0.1, 0.15, 0.25, 0.3, 0.5)
POOLED, POOLED_THRESHOLDS = "all furniture", (0.1, 0.3, 0.5)
OPERATING_IOU = 0.15  # precision and recall are counted at this overlap
MAX_CUBOIDS = 100
NEAREST_DEPTH = 0.1


@dataclass(frozen=True, eq=False)
class Matches:
    """Each counted cuboid's score and whether it found an object, out of `total` objects."""

    scores: Array
    hits: Mask
    total: int

    @classmethod
    def joined(cls, parts: Sequence["Matches"]) -> "Matches":
        scores, hits = np.concatenate([p.scores for p in parts]), np.concatenate([p.hits for p in parts])
        return cls(scores, hits, sum(part.total for part in parts))

    def ranked(self) -> tuple[Mask, Array]:
        """The hits by falling score, and the precision's envelope at each. Among equal scores, misses rank first."""
        hits = self.hits[np.lexsort((self.hits, -self.scores))]
        precision = hits.cumsum() / np.arange(1, len(hits) + 1)
        return hits, np.maximum.accumulate(precision[::-1])[::-1]

    def average_precision(self) -> float:
        """The area under that envelope, in percent."""
        hits, envelope = self.ranked()
        return 100 * float(envelope[hits].sum()) / max(self.total, 1)


class Comparison:
    """One frame's cuboids beside its true objects."""

    def __init__(self, scene: Scene, objects: Sequence[TrueObject]) -> None:
        self.objects = objects
        self.cuboids = sorted(scene.cuboids, key=lambda cuboid: -cuboid.score)[:MAX_CUBOIDS]
        overlaps = [iou(cuboid, true.cuboid) for cuboid in self.cuboids for true in objects]
        self.overlaps = np.reshape(overlaps, (len(self.cuboids), len(objects)))
        self._valid = np.array([true.valid for true in objects], bool)
        unscored = [true.box for true in objects if not true.valid and true.box[2] > true.box[0]]
        self._excused = [any(_mostly_in(cuboid, box, scene.camera) for box in unscored) for cuboid in self.cuboids]

    def pairs(self, labels: Collection[str], threshold: float) -> Iterator[tuple[Cuboid, Cuboid | None]]:
        """Each cuboid with the true one that it finds, if any. The most confident chooses first.

        One that finds only an unscored object is left out.
        """
        free = self._wanted(labels)
        for cuboid, overlaps, excused in zip(self.cuboids, self.overlaps, self._excused, strict=True):
            if cuboid.label not in labels:
                continue
            near = overlaps >= threshold
            if (near & free).any():
                best = int(np.argmax(overlaps * free))
                free[best] = False
                yield cuboid, self.objects[best].cuboid
            elif not (excused or (near & ~self._valid).any()):
                yield cuboid, None

    def match(self, labels: Collection[str], threshold: float) -> Matches:
        pairs = list(self.pairs(labels, threshold))
        scores, hits = [cuboid.score for cuboid, _ in pairs], [true is not None for _, true in pairs]
        return Matches(np.array(scores, float), np.array(hits, bool), int(self._wanted(labels).sum()))

    def _wanted(self, labels: Collection[str]) -> Mask:
        return self._valid & np.array([true.cuboid.label in labels for true in self.objects], bool)


def _mostly_in(cuboid: Cuboid, box: Array, camera: Camera) -> bool:
    homogeneous = cuboid.corners @ camera.matrix.T
    pixels = homogeneous[:, :2] / homogeneous[:, 2:].clip(min=NEAREST_DEPTH)
    low, high = pixels.min(0), pixels.max(0)
    shared = (np.minimum(high, box[2:]) - np.maximum(low, box[:2])).clip(min=0)
    return bool(shared.prod() > (high - low).prod() / 2)


@dataclass(frozen=True)
class DetectionScores:
    """`average_precision[threshold][label]` in percent, and the confident cuboids' precision and recall."""

    average_precision: dict[float, dict[str, float]]
    precision: float
    recall: float

    def mean_average_precision(self, threshold: float) -> float:
        return float(np.mean(list(self.average_precision[threshold].values())))


def _scored_labels(frames: Sequence[Comparison]) -> set[str]:
    return {true.cuboid.label for frame in frames for true in frame.objects if true.valid}


def pooled_average_precision(frames: Sequence[Comparison], labels: Collection[str], threshold: float) -> float:
    """As in Du et al.: `labels` count as one class. Those that the dataset has no object of are left out."""
    labels = _scored_labels(frames).intersection(labels)
    return Matches.joined([frame.match(labels, threshold) for frame in frames]).average_precision()


def score_detections(frames: Sequence[Comparison]) -> DetectionScores:
    """Over the labels that have at least one scored object."""
    labels = sorted(_scored_labels(frames))
    if not labels:
        raise ValueError("there is no true object to score against")
    matches = {
        threshold: {label: Matches.joined([frame.match({label}, threshold) for frame in frames]) for label in labels}
        for threshold in IOU_THRESHOLDS
    }
    operating = Matches.joined(list(matches[OPERATING_IOU].values()))
    confident = operating.hits[operating.scores >= CONFIDENT]
    return DetectionScores(
        {at: {label: found.average_precision() for label, found in row.items()} for at, row in matches.items()},
        precision=float(confident.sum() / max(len(confident), 1)),
        recall=float(confident.sum() / operating.total),
    )
