"""Frames' records added up into a run's figures, and the doubt in the difference between two runs."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from scene_parsing_ros.evaluation.detection import IOU_THRESHOLDS, OPERATING_IOU, POOLED, POOLED_THRESHOLDS, Matches
from scene_parsing_ros.evaluation.records import FrameRecord
from scene_parsing_ros.geometry import CONFIDENT, Array

Figures = dict[str, float]
RESAMPLES = 400
BLOCK = 10  # neighbouring frames of a recording are drawn together, since they err together
DISTANCES = (0, 2, 3, 4, 6, 10, 20, 40, np.inf)
ERRORS = {"center": "center_error_m", "size": "size_error", "yaw": "yaw_error_deg"}


class Tally:
    """Each figure can be had for any `weights` of the frames."""

    def __init__(self, records: Sequence[FrameRecord]) -> None:
        self.records = records
        self.labels = sorted({label for r in records for label, total in r.totals.items() if total} - {POOLED})
        self._totals = {name: np.array([r.totals.get(name, 0) for r in records]) for name in (*self.labels, POOLED)}
        self._sums = {
            name: np.array([r.sums.get(name, (0, 0)) for r in records]) for name in _names(r.sums for r in records)
        }
        lists: dict[Any, list[tuple[int, float]]] = defaultdict(list)
        for index, record in enumerate(records):
            errors = {
                key: [getattr(o, name) for o in record.objects if o.center is not None] for name, key in ERRORS.items()
            }
            outcomes = {(label, at): scores for label, row in record.outcomes.items() for at, scores in row.items()}
            for key, values in (*record.samples.items(), *errors.items(), *outcomes.items()):
                lists[key] += [(index, value) for value in values]
        self._lists = {key: np.array(pairs).T for key, pairs in lists.items() if pairs}

    def _values(self, key: Any, weights: Array) -> Array:
        frames, values = self._lists.get(key, np.zeros((2, 0)))
        return np.repeat(values, weights[frames.astype(int)])

    def matches(self, label: str, threshold: float, weights: Array | None = None) -> Matches:
        weights = np.ones(len(self.records), int) if weights is None else weights
        signed = self._values((label, threshold), weights)
        return Matches(np.abs(signed), signed > 0, int(self._totals[label] @ weights))

    def figures(self, weights: Array | None = None) -> Figures:
        """One that these frames give no means to measure is left out."""
        weights = np.ones(len(self.records), int) if weights is None else weights
        figures: dict[str, Any] = {}
        if labels := [label for label in self.labels if self._totals[label] @ weights]:
            for at in IOU_THRESHOLDS:
                figures[f"mAP@{at}"] = np.mean(
                    [self.matches(label, at, weights).average_precision() for label in labels]
                )
            for at in POOLED_THRESHOLDS if self._totals[POOLED] @ weights else ():
                figures[f"pooled@{at}"] = self.matches(POOLED, at, weights).average_precision()
            operating = Matches.joined([self.matches(label, OPERATING_IOU, weights) for label in labels])
            hits = operating.hits[operating.scores >= CONFIDENT]
            figures |= {"precision": hits.sum() / max(len(hits), 1), "recall": hits.sum() / operating.total}
        for name, sums in self._sums.items():
            part, whole = weights @ sums
            figures |= {name: part / whole} if whole and name != "f_score" else {}
        medians = {key: self._values(key, weights) for key in self._lists if isinstance(key, str)}
        return {
            name: float(value)
            for name, value in (figures | {k: np.median(v) for k, v in medians.items() if len(v)}).items()
        }

    def tables(self) -> dict[str, Any]:
        """AP by class, errors by distance, and how often each relation holds."""
        by_class = {
            f"AP@{at}": {label: round(self.matches(label, at).average_precision(), 1) for label in self.labels}
            for at in IOU_THRESHOLDS
            if self.labels
        }
        counts = {
            name: np.sum([record.relations.get(name, (0, 0)) for record in self.records], 0).tolist()
            for name in _names(record.relations for record in self.records)
        }
        relations = {name: {"holds": holds, "tried": tried} for name, (holds, tried) in counts.items()}
        return by_class | {"by_distance": self._by_distance(), "relations": relations}

    def _by_distance(self) -> list[dict[str, Any]]:
        objects, rows = [found for record in self.records for found in record.objects], []
        for near, far in itertools.pairwise(DISTANCES):
            if own := [found for found in objects if near <= found.distance < far]:
                hits = [found for found in own if found.center is not None]
                errors = {
                    key: round(float(np.median([getattr(hit, name) for hit in hits])), 3)
                    for name, key in ERRORS.items()
                    if hits
                }
                metres = f"{near:g} to {far:g}" if far < np.inf else f"over {near:g}"
                rows.append({"metres": metres, "objects": len(own), "recall": round(len(hits) / len(own), 3), **errors})
        return rows


def _names(tables: Iterable[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(name for table in tables for name in table))


def shared_frames(first: Sequence[FrameRecord], second: Sequence[FrameRecord]) -> tuple[Tally, Tally]:
    others = {(record.id, record.stamp_ns): record for record in second}
    own = [record for record in first if (record.id, record.stamp_ns) in others]
    return Tally(own), Tally([others[record.id, record.stamp_ns] for record in own])


def differences(first: Tally, second: Tally) -> dict[str, dict[str, float]]:
    """For two runs over the same frames: each figure, and a 95% paired bootstrap interval of first less second."""
    count, random = len(first.records), np.random.default_rng(0)
    blocks = np.arange(count) // (BLOCK if first.records[0].stamp_ns is not None and count >= 5 * BLOCK else 1)
    drawn = defaultdict(list)
    for _ in range(RESAMPLES):
        weights = np.bincount(random.integers(blocks[-1] + 1, size=blocks[-1] + 1), minlength=blocks[-1] + 1)[blocks]
        own, other = first.figures(weights), second.figures(weights)
        for name in own.keys() & other.keys():
            drawn[name].append(own[name] - other[name])
    own, other = first.figures(), second.figures()
    intervals = {name: np.percentile(drawn[name], [2.5, 97.5]).tolist() for name in own if drawn[name]}
    return {
        name: {"this": own[name], "other": other[name], "low": low, "high": high}
        for name, (low, high) in intervals.items()
    }
