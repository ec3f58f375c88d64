from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scene_parsing_ros.commonsense.vanishing import infer_camera
from scene_parsing_ros.geometry import Camera, camera_from_level, unit, yaw_rotation
from scene_parsing_ros.geometry.segments import line_segments

CAMERA = Camera.from_fov(640, 480, 65)


def town(up, yaws, count=25):
    """Segments along the vertical and along each Manhattan frame's axes, and some at random."""
    random, level = np.random.default_rng(0), camera_from_level(up)
    directions = [up, *(level @ yaw_rotation(yaw)[:, axis] for yaw in yaws for axis in (0, 1))]
    directions = np.vstack([np.repeat(directions, count, 0), unit(random.normal(size=(count, 3)))])
    middles = random.uniform([-4, -3, 8], [4, 3, 9], (len(directions), 3))
    return CAMERA.project(middles[:, None] + [[-0.7], [0.7]] * directions[:, None]) + random.normal(
        0, 0.2, (len(middles), 2, 2)
    )


def degrees(first, second):
    return np.degrees(np.arccos(np.clip(first @ second, -1, 1)))


@settings(max_examples=20)
@given(st.floats(-0.2, 0.2), st.floats(-0.4, 0.4), st.floats(0.3, 1.2))
def test_lines_sharpen_up(roll, pitch, yaw):
    up = unit([roll, -1, pitch])
    found = infer_camera(
        town(up, [yaw]), CAMERA, unit(up + np.array([0.02, 0, -0.05])), up_known=False, focal_known=True
    )
    assert degrees(found.up, up) < 0.4
    assert found.camera == CAMERA


@pytest.mark.parametrize("zoom", [0.7, 1.5])
def test_lines_give_the_focal_length(zoom):
    up, guess = unit([0.03, -1, 0.2]), replace(CAMERA, fx=CAMERA.fx * zoom, fy=CAMERA.fy * zoom)
    found = infer_camera(town(up, [0.6]), guess, up, up_known=False, focal_known=False)
    assert found.camera.fx == pytest.approx(CAMERA.fx, rel=0.03)
    assert found.log_focal_std < 0.1


def test_two_manhattan_frames_give_five_families():
    up = unit([0, -1, 0.1])
    found = infer_camera(town(up, [0.3, 1.0]), CAMERA, up, up_known=True, focal_known=True)
    assert (len(found.directions), found.up.tolist()) == (5, up.tolist())
    by_direction = found.families.reshape(6, -1)
    assert len({np.bincount(row + 1).argmax() for row in by_direction[:5]}) == 5
    assert (by_direction[5] == -1).mean() > 0.5


def test_with_no_lines_the_lens_stays_a_guess():
    found = infer_camera(np.zeros((0, 2, 2)), CAMERA, np.array([0.0, -1, 0]), up_known=False, focal_known=False)
    assert (found.camera, found.log_focal_std) == (CAMERA, pytest.approx(0.35))


@pytest.mark.parametrize("zoom", [1, 3])
def test_a_shapes_edges_are_found_to_a_fraction_of_a_pixel(zoom):
    corners = np.array([[100, 90], [520, 140], [480, 400], [130, 370]]) * zoom
    image = np.full((480 * zoom, 640 * zoom, 3), 60, np.uint8)
    cv2.fillConvexPoly(image, corners, (200, 200, 200), cv2.LINE_AA)
    found = unit(np.diff(line_segments(image, 4), axis=1)[:, 0])
    assert np.abs(unit(corners - np.roll(corners, 1, 0)) @ found.T).max(1) == pytest.approx(1, abs=2e-6)


@pytest.mark.parametrize("shape", [(480, 640), (1, 1), (2, 8000)])
def test_a_blank_image_has_no_segments(shape):
    assert line_segments(np.zeros((*shape, 3), np.uint8), 10).shape == (0, 2, 2)
