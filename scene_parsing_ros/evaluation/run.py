"""One evaluation: parse and measure every frame. Finished frames are journalled, so an interrupted run continues."""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from scene_parsing_ros.commonsense.evidence import MONOCULAR
from scene_parsing_ros.drawing.overlay import draw_overlay
from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.evaluation.records import FrameRecord, against_objects, against_pixels, without_truth
from scene_parsing_ros.evaluation.steadiness import Steadiness
from scene_parsing_ros.evaluation.truths import Truths
from scene_parsing_ros.geometry import CONFIDENT, Camera, Frame, Pixels, Scene, Truth
from scene_parsing_ros.geometry.labels import PAPER_LABELS
from scene_parsing_ros.io.scenes import scene_from_record, scene_record
from scene_parsing_ros.tracking.tracker import Tracker

if TYPE_CHECKING:
    from scene_parsing_ros.pipeline import SceneParser

EXAMPLES = 4  # of the best frames, and of the worst
NOTHING = Scene(Camera.from_fov(1, 1, 60), np.zeros(3), (), ())


@dataclass(frozen=True, eq=False)
class Example:
    """`merit` is the F-score with truth; otherwise the agreement with depth, or else the raw stability."""

    merit: float
    measure: str
    weight: float
    frame: Frame
    scene: Scene
    truth: Truth | None

    def picture(self) -> Pixels:
        true = [true.cuboid for true in self.truth.objects if true.valid] if self.truth else []
        return draw_overlay(self.frame.image, self.scene.from_score(CONFIDENT), true)


@dataclass
class Run:
    """`skipped` has each frame that could not be used, with the reason. `partial` says why the run ended early."""

    records: list[FrameRecord] = field(default_factory=list)
    skipped: list[tuple[int, str]] = field(default_factory=list)
    partial: str = ""
    interrupted: bool = False
    with_truth: int = 0
    best: list[Example] = field(default_factory=list)
    worst: list[Example] = field(default_factory=list)


class Evaluator:
    def __init__(self, parser: Callable[[], "SceneParser"], truths: Truths | None, journal: Path) -> None:
        self._parser, self._truths, self._journal = parser, truths, journal
        self._tracker, self._steadiness, self._run = Tracker(), Steadiness(), Run()

    def run(self, outcomes: Iterable[Frame | SceneParsingError]) -> Run:
        """The frames keep their depth and pose, to be measured against, even if the parser is not to use them."""
        run, finished = self._run, _finished(self._journal)
        try:
            with self._journal.open("a", encoding="utf-8") as journal:
                for number, outcome in enumerate(outcomes):
                    if isinstance(outcome, Frame):
                        journal.write(self._take(number, outcome, next(finished, None)))
                        journal.flush()
                    else:
                        self._miss(number, outcome)
        except KeyboardInterrupt:
            run.partial, run.interrupted = "The run was interrupted. The same command continues it.", True
        except SceneParsingError as error:
            if not run.records:
                self._journal.unlink()
                raise
            run.partial = str(error)
        if not run.interrupted:
            self._journal.unlink()
        return run

    def _miss(self, number: int, error: SceneParsingError) -> None:
        """A labelled frame that cannot be read counts as all missed."""
        self._run.skipped.append((number, str(error)))
        with suppress(SceneParsingError):
            if self._truths and self._truths.has_objects and (truth := self._truths.of(number, None)):
                self._run.records.append(FrameRecord(id=f"skipped {number}"))
                against_objects(self._run.records[-1], NOTHING, truth, self._truths.labels)

    def _take(self, number: int, frame: Frame, done: tuple[FrameRecord, Scene] | None) -> str:
        """Returns what to add to the journal."""
        truth = self._truths.of(number, frame) if self._truths else None
        record, scene = done or self._measured(frame, truth)
        line = "" if done else json.dumps([record.model_dump(mode="json"), scene_record(scene)]) + "\n"
        tracked = self._tracker.update(frame, scene.from_score(CONFIDENT))
        steps = self._steadiness.update(frame, tracked, self._tracker.tracks())
        record.samples.update(single_frame_jitter_m=steps.single, track_jitter_m=steps.tracked)
        record.sums["identity_changes"] = len(steps.renamed), len(steps.seen)
        self._run.records.append(record)
        self._run.with_truth += truth is not None
        self._consider(record, frame, scene, truth)
        return line

    def _measured(self, frame: Frame, truth: Truth | None) -> tuple[FrameRecord, Scene]:
        parser, record = self._parser(), FrameRecord(id=frame.id, stamp_ns=frame.stamp_ns)
        start = time.perf_counter()
        proposal = parser.propose(frame)
        scene = parser.finish(proposal)
        record.samples["latency_ms"] = [1000 * (time.perf_counter() - start)]
        for name, version in (("stable_raw", proposal.scene), ("stable", scene)):
            furniture = [c for c in version.cuboids if c.score >= CONFIDENT and c.label in PAPER_LABELS]
            judged = parser.refiner.judge(furniture, version.planes, MONOCULAR).cuboids
            record.sums[name] = sum(cuboid.stable for cuboid in judged), len(judged)
        without_truth(record, scene, frame)
        if truth is not None:
            against_pixels(record, scene, frame, truth)
            if self._truths and self._truths.has_objects:
                against_objects(record, scene, truth, self._truths.labels)
        return record, scene

    def _consider(self, record: FrameRecord, frame: Frame, scene: Scene, truth: Truth | None) -> None:
        """Among equals, frames with more in them are the better examples."""
        labelled = self._truths is not None and self._truths.has_objects
        measure = "f_score" if labelled else "depth_agreement" if "depth_agreement" in record.sums else "stable_raw"
        part, whole = record.sums.get(measure, (0, 0))
        if whole:
            run, example = self._run, Example(part / whole, measure, whole, replace(frame, depth=None), scene, truth)
            run.best = sorted([*run.best, example], key=lambda e: (-e.merit, -e.weight))[:EXAMPLES]
            run.worst = sorted([*run.worst, example], key=lambda e: (e.merit, -e.weight))[:EXAMPLES]


def _finished(journal: Path) -> Iterator[tuple[FrameRecord, Scene]]:
    """A last line that a crash cut short is dropped from the file."""
    lines = [line for line in journal.read_bytes().splitlines(True) if line.endswith(b"\n")] if journal.exists() else []
    journal.write_bytes(b"".join(lines))
    return ((FrameRecord(**record), scene_from_record(scene)) for record, scene in map(json.loads, lines))
