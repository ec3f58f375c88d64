import numpy as np

from scene_parsing_ros.drawing.colours import colour_of
from scene_parsing_ros.drawing.overlay import draw_overlay
from scene_parsing_ros.drawing.top_down import draw_top_down
from scene_parsing_ros.geometry import Camera, Cuboid, Scene, camera_from_level

UP = np.array([0, -1.0, 0])
BLACK = np.zeros((300, 400, 3), np.uint8)


def scene_with(center):
    bed = Cuboid("bed", np.array(center), np.ones(3), camera_from_level(UP), stable=True)
    return Scene(Camera.from_fov(400, 300, 90), UP, (bed,), ())


def test_corners_are_drawn_where_they_project():
    scene = scene_with([1, 0.5, 4])
    columns, rows = scene.camera.project(scene.cuboids[0].corners).round().astype(int).T
    picture = draw_overlay(BLACK, scene)
    assert picture[rows, columns].any(1).all()
    assert not picture[:, :190].any()
    assert not BLACK.any()


def test_what_is_behind_the_camera_draws_no_edges():
    assert not draw_overlay(BLACK, scene_with([0, 0, -4]))[30:].any()


def test_from_above_right_is_right_and_ahead_is_up():
    rows, columns = np.nonzero((draw_top_down(scene_with([3, 0.5, 4])) == colour_of("bed")).all(2))
    assert rows.mean() < 200 < 280 < columns.mean()
