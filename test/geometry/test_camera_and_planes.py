import numpy as np
import pytest
from builders import WALL, rotations, vectors
from hypothesis import given

from scene_parsing_ros.geometry import Camera, Frame, Plane, camera_from_level
from scene_parsing_ros.geometry.depth import surface_normals
from scene_parsing_ros.geometry.outlines import meet_at_corners
from scene_parsing_ros.geometry.walls import find_walls

CAMERA = Camera(64, 48, 50, 55, 30, 25)


def test_rays_project_to_their_pixels():
    assert CAMERA.project(3 * CAMERA.rays()[7, 11]) == pytest.approx([11, 7])


def test_halving_puts_a_pixel_in_the_middle_of_the_four_it_covers():
    assert CAMERA.resized(32, 24).rays()[0, 0] == pytest.approx(CAMERA.rays()[:2, :2].mean((0, 1)))


def test_field_of_view_runs_from_edge_to_edge():
    assert Camera.from_fov(100, 50, 90).project(np.array([1.0, 0, 1])) == pytest.approx([99.5, 24.5])


@pytest.mark.parametrize("matrix", [np.zeros(9), np.full(9, np.nan), -CAMERA.matrix])
def test_an_impossible_lens_is_refused(matrix):
    with pytest.raises(ValueError, match="no lens"):
        Camera.from_matrix(64, 48, matrix)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"image": np.zeros((48, 64, 3))}, "uint8"),
        ({"image": np.zeros((24, 32, 3), np.uint8)}, "48, 64"),
        ({"depth": np.zeros((48, 64), np.uint16)}, "metres"),
        ({"up": np.zeros(3)}, "up"),
        ({"camera_height": float("nan")}, "camera_height"),
    ],
)
def test_a_frame_names_its_wrong_field(fields, cause):
    with pytest.raises(ValueError, match=cause):
        Frame(**{"image": np.zeros((48, 64, 3), np.uint8), "camera": CAMERA, **fields})


@given(rotations)
def test_the_level_frame_is_a_rotation_with_z_up(rotation):
    level = camera_from_level(rotation[2])
    assert level.T @ level == pytest.approx(np.eye(3), abs=1e-9)
    assert np.linalg.det(level) == pytest.approx(1)
    assert level[:, 2] == pytest.approx(rotation[2])


@given(rotations, vectors(-9, 9), vectors(-9, 9))
def test_moving_a_plane_keeps_distances(rotation, shift, point):
    moved = WALL.transformed(rotation, shift)
    assert moved.distance(rotation @ point + shift) == pytest.approx(WALL.distance(point), abs=1e-9)
    assert moved.distance(moved.polygon) == pytest.approx(0, abs=1e-9)


def test_normals_of_a_rendered_plane_face_the_camera():
    plane = Plane("wall", np.array([0.6, 0, -0.8]), 2.0)
    points = CAMERA.rays() * plane.depth_along(CAMERA.rays())[..., None]
    assert surface_normals(points)[20, 20] == pytest.approx(plane.normal, abs=1e-3)


def test_two_noisy_walls_are_found_and_meet_at_their_corner():
    random = np.random.default_rng(0)
    ahead = random.uniform([3, -2, -1], [3.02, 0.8, 1], (300, 3))
    left = random.uniform([1, 1, -1], [2.8, 1.02, 1], (200, 3))
    normals = np.repeat([[-1.0, 0, 0], [0, -1.0, 0]], [300, 200], axis=0)
    walls = [wall for wall, _ in find_walls(np.concatenate([ahead, left]), normals, 20, 5)]
    assert [wall.offset for wall in walls] == pytest.approx([3.01, 1.01], abs=0.01)
    spans = meet_at_corners(walls, np.array([[-0.8, 2], [1, 2.8]]))
    assert spans == pytest.approx(np.array([[-1.01, 2], [1, 3.01]]), abs=0.02)
