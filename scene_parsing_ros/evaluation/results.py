"""A run's results as the JSON that `--json` writes and `--compare` reads, and the limits that they must keep."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from scene_parsing_ros.errors import SceneParsingError, first_line
from scene_parsing_ros.evaluation.figures import Tally
from scene_parsing_ros.evaluation.records import FrameRecord
from scene_parsing_ros.evaluation.run import Run

FORMAT_VERSION = 1
# Each figure's digits, whether more is better, and its meaning.
FIGURES = {
    **{f"mAP@{at}": (1, True, f"Mean average precision at IoU {at}") for at in (0.1, 0.15, 0.25, 0.3, 0.5)},
    **{f"pooled@{at}": (1, True, f"AP at IoU {at}, furniture as one class") for at in (0.1, 0.3, 0.5)},
    "precision": (3, True, "Share of confident cuboids that are right"),
    "recall": (3, True, "Share of objects that a confident cuboid finds"),
    "center_error_m": (3, False, "Median error of a found object's centre, metres"),
    "size_error": (3, False, "Median relative error of its sides"),
    "yaw_error_deg": (1, False, "Median error of its axes, degrees"),
    "layout@1.25": (1, True, "Floor, wall and ceiling pixels within 25% of their depth, %"),
    "layout@1.05": (1, True, "The same within 5%, %"),
    "up_median_deg": (2, False, "Median error of gravity, degrees"),
    "geometric_class": (1, True, "Pixels rightly called ground, sky or vertical, %"),
    "orientation_accuracy": (1, True, "Vertical pixels with the right class and orientation, %"),
    "best_spatial_support": (1, True, "Best overlap with each true vertical region, %"),
    "stable_raw": (3, True, "Share of furniture that stays put before refinement"),
    "stable": (3, True, "Share of furniture that stays put"),
    "depth_agreement": (1, True, "Measured pixels within 25% of the scene's depth, %"),
    "single_frame_jitter_m": (3, False, "Median step of a centre between frames, metres"),
    "track_jitter_m": (3, False, "The same, tracked"),
    "identity_changes": (3, False, "Share of sightings that change an identity"),
    "latency_ms": (0, False, "Median time of a parse, milliseconds"),
}
Limit = tuple[str, str, float]


def results_of(run: Run, about: dict[str, Any]) -> dict[str, Any]:
    tally = Tally(run.records)
    figures, parsed = tally.figures(), sum("latency_ms" in record.samples for record in run.records)
    return {
        "version": FORMAT_VERSION,
        **about,
        "partial": bool(run.partial),
        "why_partial": run.partial,
        "frames": parsed + len(run.skipped),
        "missing": len(run.skipped),
        "frames_with_truth": run.with_truth,
        **{name: round(figures[name], digits) for name, (digits, _, _) in FIGURES.items() if name in figures},
        **tally.tables(),
        "skipped": [{"frame": number, "reason": reason} for number, reason in run.skipped],
        "records": [record.model_dump(mode="json", exclude_defaults=True) for record in run.records],
    }


def read_records(path: Path) -> list[FrameRecord]:
    try:
        results = json.loads(path.read_bytes())
        if results["version"] != FORMAT_VERSION:
            raise ValueError(f"its format version is {results['version']} and this release reads {FORMAT_VERSION}")
        return [FrameRecord(**record) for record in results["records"]]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SceneParsingError(f"Cannot use {path} ({first_line(error)}). Give a file that --json wrote.") from error


def limit_of(text: str) -> Limit:
    found = re.fullmatch(r"\s*(\S+?)\s*(>=|<=)\s*(\d+\.?\d*|\.\d+)\s*", text)
    if not found or found[1] not in (*FIGURES, "missing"):
        known = ", ".join((*FIGURES, "missing"))
        raise SceneParsingError(f"Cannot read the limit {text!r}. Write it as 'recall>=0.4' or with <=, of: {known}.")
    return found[1], found[2], float(found[3])


def broken_limits(results: dict[str, Any], limits: Sequence[Limit]) -> list[str]:
    """A figure that was not measured keeps no limit."""
    return [
        f"{name} is {results.get(name, 'not measured')}, and must be {sign} {bound:g}"
        for name, sign, bound in limits
        if name not in results or not (results[name] >= bound if sign == ">=" else results[name] <= bound)
    ]
