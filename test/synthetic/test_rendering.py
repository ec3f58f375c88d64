import subprocess
import sys

import numpy as np
import pytest

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.io.calibration import Lens
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.io.sources import read_frames
from scene_parsing_ros.physics.stability import simulate
from scene_parsing_ros.settings import Settings
from scene_parsing_ros.synthetic.catalogue import Catalogue
from scene_parsing_ros.synthetic.datasets import RoomSeries, render_dataset
from scene_parsing_ros.synthetic.walks import render_walk


@pytest.mark.parametrize("index", range(0, 12, 2))
def test_labels_agree_with_the_depth(rooms, index):
    frame, truth = rooms.frame(index), rooms.truth(index)
    points = (frame.camera.rays() * frame.depth[..., None])[::2, ::2]
    names = np.array(truth.class_names)[truth.classes[::2, ::2]]
    assert points[names == "floor"] @ frame.up == pytest.approx(-frame.camera_height, abs=0.01)
    walls = np.abs([plane.distance(points[names == "wall"]) for plane in truth.planes if plane.label == "wall"])
    assert (walls.min(0) < 0.01).all()
    for label in {true.cuboid.label for true in truth.objects}:
        inside = [true.cuboid.contains(points[names == label], 0.01) for true in truth.objects]
        assert np.any(inside, axis=0).all()


def test_a_run_is_seeded_and_continues(rooms, tmp_path):
    render_dataset(tmp_path, 2, RoomSeries("test"))
    longer = Dataset(render_dataset(tmp_path, 4, RoomSeries("test")))
    assert longer.images == rooms.images[:4]
    assert np.array_equal(longer.image(3), rooms.image(3))
    with pytest.raises(SceneParsingError, match="other options"):
        render_dataset(tmp_path, 4, RoomSeries("test", seed=1))


def test_a_process_can_render_twice_and_then_load_the_networks(tmp_path):
    script = """
import gc, pathlib
from scene_parsing_ros.synthetic.datasets import RoomSeries, render_dataset
gc.set_threshold(10)
for name in "ab":
    render_dataset(pathlib.Path(name), 3, RoomSeries())
import scene_parsing_ros.pipeline
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "a/rgb/000002.jpg").read_bytes() == (tmp_path / "b/rgb/000002.jpg").read_bytes()


def test_the_splits_share_no_common_furniture():
    train, test = Catalogue("train").entries, Catalogue("test").entries
    for kind in ("chair", "sofa", "bed", "table", "desk"):
        assert test[kind]
        assert not set(train[kind]) & set(test[kind])


def test_dropped_furniture_has_come_to_rest_and_some_is_stacked(world):
    rooms = [RoomSeries(dropped=True).room(Catalogue("train"), number) for number in range(3)]
    piles = [[piece.cuboid for piece in room.obstacles if piece.cuboid.label != "wall"] for room in rooms]
    verdicts = [v for room, pile in zip(rooms, piles, strict=True) for v in simulate(world, pile, room.planes[:6])]
    assert np.mean(verdicts) > 0.8
    assert any(cuboid.corners[:, 2].min() > 0.3 for pile in piles for cuboid in pile)


def test_a_walks_bag_gives_the_frames_of_its_dataset(tmp_path):
    bag = render_walk(tmp_path / "walk", 6, RoomSeries("test", seed=3))
    dataset, frames = Dataset(bag.with_name("dataset.json")), list(read_frames(bag, Lens(), Settings()))
    assert len(frames) == 6
    for index, frame in enumerate(frames):
        expected = dataset.frame(index)
        assert np.abs(frame.image.astype(int) - expected.image).mean() < 4
        assert np.allclose(frame.depth[::2, ::2], expected.depth[::2, ::2])
        assert frame.up == pytest.approx(expected.up, abs=1e-5)
