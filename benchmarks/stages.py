"""Where a frame's time goes, from the image's message to the output's: for each kind of scene, size and input."""

import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from measuring import at_size

from scene_parsing_ros import pipeline
from scene_parsing_ros.commonsense import refiner
from scene_parsing_ros.geometry import Frame
from scene_parsing_ros.io.calibration import Calibration
from scene_parsing_ros.io.camera_messages import decode_image
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.messaging.messages import header_at, image_message
from scene_parsing_ros.messaging.topics import Topics
from scene_parsing_ros.ros.messages import KIT
from scene_parsing_ros.synthetic.datasets import RoomSeries, render_dataset
from scene_parsing_ros.tracking.tracker import Tracker

STAGES = ("decode", "undistort", "backbone", "lines", "heads", "refinement", "Bullet", "tracking", "messages")
SEED = 77  # rooms that nothing was tuned on
REPEATS = 4
MILD_DISTORTION = (0.01, 0.0, 0.0, 0.0, 0.0)
USUAL_TOPICS = ("cuboids", "planes", "markers")


class Stopwatch:
    """A stage's time leaves out that of the stages that it calls."""

    def __init__(self) -> None:
        self.seconds: Counter[str] = Counter()

    def timed(self, stage: str, call: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any, **options: Any) -> Any:
            start, before = time.perf_counter(), self.seconds.total()
            result = call(*arguments, **options)
            self.seconds.update({stage: time.perf_counter() - start - (self.seconds.total() - before)})
            return result

        return run


def _scenes() -> Iterator[tuple[str, Frame]]:
    with tempfile.TemporaryDirectory() as folder:
        for streets in (False, True):
            dataset = Dataset(
                render_dataset(
                    Path(folder, str(streets)), 3 if streets else 18, RoomSeries("test", SEED, streets=streets)
                )
            )
            order = np.argsort([sum(true.valid for true in dataset.objects(i)) for i in range(len(dataset))])
            picks = {"street": order[-1]} if streets else {"emptiest room": order[0], "most crowded room": order[-1]}
            yield from ((name, dataset.frame(int(index))) for name, index in picks.items())


def print_stages(parser: pipeline.SceneParser) -> None:
    print(f"| ms | {' | '.join(STAGES)} | all |\n|{'---|' * (len(STAGES) + 2)}")
    for name, whole in list(_scenes()):
        for width, height in ((640, 480), (1920, 1080)):
            sized = replace(at_size(whole, width, height), stamp_ns=1, fixed_from_camera=np.eye(4))
            for inputs, frame in (("RGB", replace(sized, depth=None)), ("RGB-D", sized)):
                _times(parser, frame)
                times = np.median([_times(parser, frame) for _ in range(REPEATS)], 0)
                cells = (f"{value:.0f}" if value >= 10 else f"{value:.1f}" for value in (*times, times.sum()))
                print(f"| {name}, {height}p, {inputs} | {' | '.join(cells)} |", flush=True)


def _times(parser: pipeline.SceneParser, frame: Frame) -> list[float]:
    watch, tracker, header = Stopwatch(), Tracker(), header_at(KIT, 1, "camera")
    message, lens = image_message(KIT, header, frame.image), Calibration(frame.camera, coefficients=MILD_DISTORTION)
    inner = [
        (parser, "backbone", "backbone"),
        (pipeline, "line_segments", "lines"),
        (pipeline, "infer_camera", "lines"),
    ]
    with ExitStack() as stack:
        for owner, name, stage in [*inner, (refiner, "with_verdicts", "Bullet")]:
            stack.enter_context(patch.object(owner, name, watch.timed(stage, getattr(owner, name))))
        image = watch.timed("undistort", lens.undistort)(watch.timed("decode", decode_image)(message))
        scene = watch.timed("refinement", parser.finish)(
            watch.timed("heads", parser.propose)(replace(frame, image=image))
        )
    scene = watch.timed("tracking", tracker.update)(frame, scene)
    for topic, make in Topics(KIT).offers(header, frame, scene, tracker, "odom", parser.refiner.knowledge.is_solid):
        if topic in USUAL_TOPICS:
            watch.timed("messages", make)()
    return [1000 * watch.seconds[stage] for stage in STAGES]
