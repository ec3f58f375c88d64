import numpy as np
import pytest

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.synthetic.catalogue import Catalogue
from scene_parsing_ros.synthetic.datasets import render_dataset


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
    render_dataset(tmp_path, 2, "test", 0, None)
    longer = Dataset(render_dataset(tmp_path, 4, "test", 0, None))
    assert longer.images == rooms.images[:4]
    assert np.array_equal(longer.image(3), rooms.image(3))
    with pytest.raises(SceneParsingError, match="other options"):
        render_dataset(tmp_path, 4, "test", 1, None)


def test_the_splits_share_no_common_furniture():
    train, test = Catalogue("train").entries, Catalogue("test").entries
    for kind in ("chair", "sofa", "bed", "table", "desk"):
        assert test[kind]
        assert not set(train[kind]) & set(test[kind])
