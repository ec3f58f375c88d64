import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from scene_parsing_ros.evaluation.detection import Comparison, score_detections
from scene_parsing_ros.geometry import Camera, Frame, iou, yaw_rotation
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.io.scenes import scene_record
from scene_parsing_ros.samples import DATASET, sample_frames


def test_the_samples_furniture_is_found(parser):
    dataset = Dataset(DATASET)
    comparisons = [Comparison(parser.parse(frame), dataset.objects(frame.id)) for frame in sample_frames()]
    scores = score_detections(comparisons)
    assert scores.recall > 0.3
    assert scores.precision > 0.5


@pytest.mark.parametrize("index", range(4))
def test_a_scene_keeps_the_conventions(parser, index):
    scene = parser.parse(sample_frames()[index])
    ids = [part.id for part in scene.cuboids + scene.planes]
    assert len(set(ids)) == len(ids)
    assert {cuboid.support for cuboid in scene.cuboids} <= {"", *ids}
    assert (scene.planes[0].label, scene.planes[0].normal) == ("floor", pytest.approx(scene.up))
    for plane in scene.planes:
        assert plane.offset > 0
        assert plane.distance(plane.polygon) == pytest.approx(0, abs=1e-4)
    for cuboid in scene.cuboids:
        assert cuboid.rotation[:, 2] == pytest.approx(scene.up, abs=1e-3)
        assert cuboid.position_std > 0


def test_resolution_does_not_change_the_scene(parser):
    frame = sample_frames()[1]
    large = replace(frame, image=cv2.resize(frame.image, (2048, 1536)), camera=frame.camera.resized(2048, 1536))
    best = parser.parse(frame).cuboids[0]
    assert max(iou(best, cuboid) for cuboid in parser.parse(large).cuboids) > 0.7


def test_depth_and_pose_set_the_scale(parser, rooms):
    frame = rooms.frame(0)
    assert parser.parse(frame).scale_source == "depth"
    for depth in (None, np.full((4, 4), np.nan)):
        scene = parser.parse(replace(frame, depth=depth))
        assert (scene.scale_source, scene.planes[0].offset) == ("mount", pytest.approx(frame.camera_height))
        assert scene.up == pytest.approx(frame.up, abs=1e-5)


@pytest.mark.parametrize(("width", "height", "grey"), [(640, 480, 0), (640, 480, 255), (1, 1, 9), (4000, 20, 128)])
def test_a_blank_image_gives_a_floor_and_no_furniture(parser, width, height, grey):
    scene = parser.parse(Frame(np.full((height, width, 3), grey, np.uint8), Camera.from_fov(width, height, 60)))
    assert (scene.cuboids, scene.planes[0].label) == ((), "floor")
    assert json.dumps(scene_record(scene), allow_nan=False)


def test_a_covered_lens_with_sensor_noise_gives_no_furniture(parser):
    noise = np.random.default_rng(0).integers(0, 12, (480, 640, 3), np.uint8)
    assert parser.parse(Frame(noise, Camera.from_fov(640, 480, 60))).cuboids == ()


def test_the_cameras_height_sets_the_floor_and_draws_the_scale_after_it(parser):
    frame = sample_frames()[1]
    low, high = (parser.parse(replace(frame, camera_height=height)) for height in (1.2, 1.5))
    assert (low.planes[0].offset, high.planes[0].offset) == pytest.approx((1.2, 1.5))
    assert 1.1 < np.linalg.norm(high.cuboids[0].center) / np.linalg.norm(low.cuboids[0].center) < 1.33


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_camera_on_its_side_or_upside_down_sees_the_same_room(parser, rooms, turns):
    frame = rooms.frame(3)
    image, depth, turn = np.rot90(frame.image, turns), np.rot90(frame.depth, turns), yaw_rotation(-turns * np.pi / 2)
    camera = replace(Camera.from_fov(*depth.shape[::-1], 60), fx=frame.camera.fx, fy=frame.camera.fy)
    turned = parser.parse(replace(frame, image=image, depth=depth, camera=camera, up=turn @ frame.up))
    expected = [cuboid.transformed(turn) for cuboid in parser.parse(frame).cuboids]
    assert (turned.camera, turned.up) == (camera, pytest.approx(turn @ frame.up, abs=1e-5))
    assert expected
    assert all(iou(a, b) > 0.9 for a, b in zip(turned.cuboids, expected, strict=True))
