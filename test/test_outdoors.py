"""Streets, photographs with no calibration, and the full parse."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from scene_parsing_ros.drawing.pictures import write_pictures
from scene_parsing_ros.evaluation.detection import Comparison, score_detections
from scene_parsing_ros.evaluation.regions import region_sums
from scene_parsing_ros.geometry import Camera, Frame, yaw_rotation
from scene_parsing_ros.geometry.camera import usual_camera
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.synthetic.datasets import RoomSeries, render_dataset


@pytest.fixture(scope="module")
def streets(tmp_path_factory):
    return Dataset(render_dataset(tmp_path_factory.mktemp("streets"), 6, RoomSeries("test", streets=True)))


@pytest.fixture
def full(parser, monkeypatch):
    monkeypatch.setattr(parser, "settings", parser.settings.model_copy(update={"full": True}))
    return parser


def test_a_street_has_ground_facades_and_things_that_stand_on_it(parser, streets):
    scenes = [parser.parse(streets.frame(index, with_depth=False)) for index in range(len(streets))]
    assert {scene.planes[0].label for scene in scenes} == {"ground"}
    assert {plane.label for scene in scenes for plane in scene.planes} == {"ground", "facade"}
    assert {(c.support, c.stable) for scene in scenes for c in scene.cuboids} == {("ground", True)}
    assert score_detections([Comparison(scene, streets.objects(i)) for i, scene in enumerate(scenes)]).recall > 0.15


def test_a_full_parse_has_all_five_terminals_and_draws_them(full, streets, tmp_path):
    types, right = set(), []
    for index in range(3):
        frame, truth = streets.frame(index), streets.truth(index)
        scene = full.parse(Frame(frame.image, frame.camera))
        write_pictures(tmp_path, index, frame.image, scene)
        graph = json.loads((tmp_path / f"{index:05}_frame_graph.json").read_bytes())
        types |= {terminal["type"] for terminal in graph["terminals"]}
        assert {id_ for group in graph["groups"] for id_ in group["members"]} <= {t["id"] for t in graph["terminals"]}
        right.append(np.divide(*region_sums(scene, frame, truth)["geometric_class"]))
    assert types >= {"line", "planar", "texture", "human", "vehicle"}
    assert np.mean(right) > 90
    assert len(list(tmp_path.iterdir())) == 3 * 9


def test_a_full_parse_of_a_camera_on_its_side_is_turned_back(full, streets):
    frame = streets.frame(0, with_depth=False)
    camera = replace(Camera.from_fov(384, 512, 60), fx=frame.camera.fx, fy=frame.camera.fy)
    turned = replace(frame, image=np.rot90(frame.image), camera=camera, up=yaw_rotation(-np.pi / 2) @ frame.up)
    assert (full.parse(turned).regions.indices == np.rot90(full.parse(frame).regions.indices)).all()


def featureless(kind):
    random, rows = np.random.default_rng(0), np.linspace(0, 1, 480)[:, None, None]
    clouds = cv2.resize(random.random((6, 5)), (640, 480), interpolation=cv2.INTER_CUBIC).clip(0, 1)[..., None]
    pictures = {"wall": 190 + 0 * clouds + np.zeros(3), "dark": 3 + 2 * rows + 0 * clouds + np.zeros(3)}
    pictures["sky"] = np.array([100, 150, 235]) + (0.3 * rows + 0.6 * clouds) * np.array([140, 90, 10])
    return (pictures[kind] + random.normal(0, 2, (480, 640, 3))).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("kind", ["wall", "dark", "sky"])
def test_an_image_of_nothing_gives_a_floor_alone_and_an_unsure_lens(full, kind, tmp_path):
    scene = full.parse(Frame(featureless(kind), usual_camera(640, 480), calibration="estimated"))
    assert (scene.cuboids, len(scene.planes), scene.log_focal_std) == ((), 1, pytest.approx(0.35))
    write_pictures(tmp_path, 0, featureless(kind), scene)


def test_real_photographs_give_up_and_the_focal_length(parser, data):
    york, ups, focals = Dataset(data / "york/val.json"), [], []
    for frame in map(york.frame, range(0, len(york), 4)):
        ups.append(np.degrees(np.arccos(parser.parse(Frame(frame.image, frame.camera)).up @ frame.up)))
        unknown = Frame(frame.image, Camera.from_fov(640, 480, 70), calibration="estimated")
        focals.append(parser.parse(unknown).camera.fx / frame.camera.fx)
    assert np.median(ups) < 1.0
    assert np.median(np.abs(np.log(focals))) < 0.1


def test_real_cars_are_found_in_3d(parser, data):
    kitti = Dataset(data / "kitti/val.json")
    frames = [Comparison(parser.parse(kitti.frame(i)), kitti.objects(i)) for i in range(0, len(kitti), 2)]
    assert score_detections(frames).average_precision[0.25]["car"] > 25
