"""The report: one HTML file with no script, which loads nothing else."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from PIL import Image

from scene_parsing_ros.drawing.colours import colour_of
from scene_parsing_ros.evaluation.detection import Matches
from scene_parsing_ros.evaluation.figures import Tally
from scene_parsing_ros.evaluation.results import FIGURES
from scene_parsing_ros.evaluation.run import Example, Run
from scene_parsing_ros.geometry import Array

CURVE_IOU = 0.25
MAX_POINTS = 300
PICTURE_SIDE = 640
TIMELINES = {
    "f_score": "F-score of confident cuboids",
    "depth_agreement": "Agreement with depth, %",
    "stable_raw": "Stable before refinement",
    "latency_ms": "Parse time, ms",
}


@dataclass(frozen=True)
class Chart:
    """Each curve is a name, a colour, and points in a square of side 100 with y down."""

    title: str
    x_range: tuple[str, str, str]
    y_top: str
    curves: list[tuple[str, str, str]]


def _points(x: Array, y: Array) -> str:
    return " ".join(f"{100 * a:.2f},{100 - 100 * b:.2f}" for a, b in zip(x, y, strict=True))


def _curve(label: str, matches: Matches) -> tuple[str, str, str]:
    hits, envelope = matches.ranked()
    recall, precision = np.arange(hits.sum() + 1) / max(matches.total, 1), np.r_[envelope[:1], envelope[hits]]
    step, (red, green, blue) = max(len(precision) // MAX_POINTS, 1), (int(0.8 * part) for part in colour_of(label))
    points = _points(recall[::step], precision[::step]) if len(hits) else ""
    return f"{label} {matches.average_precision():.0f}", f"rgb({red},{green},{blue})", points


def _timeline(run: Run, name: str) -> Chart | None:
    """Long runs are averaged over neighbouring frames."""
    values = np.full(len(run.records), np.nan)
    for index, record in enumerate(run.records):
        part, whole = record.sums.get(name) or (sum(record.samples.get(name, ())), name in record.samples)
        values[index] = part / whole if whole else np.nan
    known = np.flatnonzero(np.isfinite(values))
    if len(known) < 2:
        return None
    groups = np.array_split(known, min(len(known), MAX_POINTS // 2))
    x, y = np.array([(group.mean(), values[group].mean()) for group in groups]).T
    top = float(np.ceil(y.max())) if name == "latency_ms" else 100 if name == "depth_agreement" else 1
    curve = "", "#2563b0", _points(x / (len(values) - 1), y / top)
    return Chart(TIMELINES[name], ("0", "frame", str(len(values) - 1)), f"{top:g}", [curve])


def _shown(example: Example) -> dict[str, Any]:
    picture, jpeg = Image.fromarray(example.picture()), io.BytesIO()
    picture.thumbnail((PICTURE_SIDE, PICTURE_SIDE))
    picture.save(jpeg, "JPEG", quality=85)
    caption = f"Frame {example.frame.id}, {Path(example.frame.source or '').name}"
    return {
        "jpeg": base64.b64encode(jpeg.getvalue()).decode(),
        "caption": f"{caption}. {TIMELINES[example.measure]}: {example.merit:.2f}",
    }


def report_of(run: Run, results: dict[str, Any], broken: Sequence[str]) -> str:
    tally = Tally(run.records)
    curves = [_curve(label, tally.matches(label, CURVE_IOU)) for label in tally.labels]
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(Path(__file__).with_name("report.html").read_text("utf-8")).render(
        results=results,
        figures=FIGURES,
        broken=broken,
        curves=curves
        and Chart(f"Precision at IoU {CURVE_IOU}, with each class's AP", ("0", "recall", "1"), "1", curves),
        timelines=[chart for name in TIMELINES if (chart := _timeline(run, name))],
        galleries={"Worst frames": list(map(_shown, run.worst)), "Best frames": list(map(_shown, run.best))},
    )
