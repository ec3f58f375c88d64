from dataclasses import replace

import numpy as np
import pytest
from builders import FLOOR, box

from scene_parsing_ros.commonsense.evidence import MONOCULAR
from scene_parsing_ros.commonsense.refiner import Refiner
from scene_parsing_ros.finetuning.buffer import FrameBuffer
from scene_parsing_ros.finetuning.gate import Trial, judge
from scene_parsing_ros.geometry import Camera, Frame, Scene

CAMERA = Camera.from_fov(64, 48, 60)


@pytest.fixture(scope="module")
def trial(knowledge):
    """Four boxes in a row, of which two cut into each other, as Bullet judges them after a change."""

    def make(xs=(0, 0.75, 3, 5), side=1, accuracy=50):
        boxes = [box(x=x, size=(side, side, 1), id=str(x)) for x in xs]
        return Trial(
            [Scene(CAMERA, FLOOR.normal, Refiner(knowledge).judge(boxes, [FLOOR], MONOCULAR).cuboids, ())], accuracy
        )

    return make


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"xs": (-0.13, 0.88, 3, 5)}, "Accepted"),
        ({"side": 0.7}, "boxes shrank"),
        ({"xs": (0, 3, 5)}, "detections were dropped"),
        ({"xs": (-0.13, 0.88, 3, 5), "accuracy": 47}, "accuracy fell"),
    ],
)
def test_pleasing_the_simulator_is_not_enough(trial, change, words):
    before, after = trial(), trial(**change)
    verdict = judge(before, before, after)
    assert (before.stability, after.stability) == (0.5, 1)
    assert (verdict.accepted, words in verdict.message) == (words == "Accepted", True)


def test_no_gain_is_rejected_and_small_losses_do_not_add_up(trial):
    assert "did not rise" in judge(trial(), trial(), trial()).message
    current, candidate = trial(side=0.95), trial((-0.13, 0.88, 3, 5), side=0.9)
    assert judge(current, current, candidate).accepted
    assert "shrank" in judge(trial(), current, candidate).message


def view(seed):
    image = np.random.default_rng(seed).integers(0, 255, (6, 8, 3), np.uint8).repeat(8, 0).repeat(8, 1)
    return Frame(image, CAMERA, np.full((48, 64), 2.0), id=seed)


def test_the_buffer_is_bounded_and_keeps_what_differs():
    buffer, similar = FrameBuffer(capacity=5), view(4).image.copy()
    similar[:8, :16] = 255 - similar[:8, :16]
    for frame in [*map(view, (0, 0, 0, 1, 2, 3, 4)), replace(view(4), image=similar, id="like 4")]:
        buffer.add(frame)
    assert [frame.id for frame in buffer.frames()] == [0, 1, 2, 3, "like 4"]
    assert (buffer.frames()[0].image.shape, buffer.frames()[0].camera.fx) == (
        (336, 448, 3),
        pytest.approx(7 * CAMERA.fx),
    )


def test_old_frames_leave_the_buffer():
    buffer = FrameBuffer(max_age_seconds=0)
    buffer.add(view(0))
    assert not buffer.frames()
