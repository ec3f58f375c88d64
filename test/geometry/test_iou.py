import math
from dataclasses import replace

import numpy as np
import pytest
from builders import box, cuboids, rotations, vectors
from hypothesis import given
from scipy.spatial.transform import Rotation

from scene_parsing_ros.geometry import iou
from scene_parsing_ros.geometry.iou import shared_volume


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (box(), 1),
        (box(x=0.5), 1 / 3),
        (box(x=1), 0),
        (box(x=5), 0),
        (box(size=(0.5, 0.5, 0.5), bottom=0.25), 1 / 8),
        (box(yaw=math.pi / 4), 1 / math.sqrt(2)),
        (box(size=(-1, -1, -1), bottom=1), 0),
    ],
)
def test_cases_worked_on_paper(other, expected):
    assert iou(box(), other) == pytest.approx(expected, abs=1e-5)


@given(cuboids, cuboids, rotations, vectors(-50, 50))
def test_symmetric_and_unchanged_by_rigid_motion(first, second, rotation, shift):
    moved = iou(second.transformed(rotation, shift), first.transformed(rotation, shift))
    assert iou(first, second) == pytest.approx(moved, abs=1e-4)
    assert iou(first, replace(first)) == pytest.approx(1, abs=1e-4)


@given(cuboids, cuboids)
def test_agrees_with_counting_points(first, second):
    points = first.center + (np.random.default_rng(0).uniform(-0.5, 0.5, (20000, 3)) * first.size) @ first.rotation.T
    assert shared_volume(first, second) / first.volume == pytest.approx(second.contains(points).mean(), abs=0.015)


@given(cuboids)
def test_the_orientation_is_the_rotation(cuboid):
    assert Rotation.from_quat(cuboid.orientation).as_matrix() == pytest.approx(cuboid.rotation, abs=1e-9)
    assert np.linalg.norm(cuboid.orientation) == pytest.approx(1)
