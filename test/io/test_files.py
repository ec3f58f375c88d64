import json
import os

import numpy as np
import pytest
from builders import FLOOR, WALL, box
from PIL import ExifTags, Image

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Camera, Scene, TrueObject, iou
from scene_parsing_ros.io.calibration import Lens
from scene_parsing_ros.io.images import read_image
from scene_parsing_ros.io.omni3d import Dataset, write_dataset
from scene_parsing_ros.io.scenes import read_scenes, scene_record, write_scenes
from scene_parsing_ros.io.sources import read_frame

SCENE = Scene(Camera.from_fov(64, 48, 60), FLOOR.normal, (box("bed", yaw=1, support="floor"),), (FLOOR, WALL), id=7)
VERSION_1 = """{"version": 1, "id": 17, "source": "a.jpg", "stamp_ns": null, "frame_id": null, "calibration": "given",
"camera": {"width": 64, "height": 48, "K": [[50, 0, 31.5], [0, 50, 23.5], [0, 0, 1]]}, "up": [0, -1, 0],
"scale_source": "monocular", "stability": 1.0, "cuboids": [{"id": "3", "label": "chair", "score": 0.9,
"center": [0, 1, 2], "size": [1, 2, 3], "orientation": [0, 0, 0, 1], "position_std": 0.2, "stable": true,
"support": "floor"}], "planes": [{"id": "floor", "label": "floor", "score": 1.0, "normal": [0, -1, 0], "offset": 1.2,
"polygon": [[-2, 1.2, 1], [2, 1.2, 1], [0, 1.2, 5]]}]}""".replace("\n", " ")


def test_a_version_1_file_opens_whole(tmp_path):
    (tmp_path / "s.jsonl").write_text(VERSION_1)
    [scene] = read_scenes(tmp_path / "s.jsonl")
    assert scene_record(scene) == json.loads(VERSION_1) | {"relations": [], "log_focal_std": 0}


def test_a_later_version_is_refused_by_name(tmp_path):
    (tmp_path / "s.jsonl").write_text(VERSION_1.replace('"version": 1', '"version": 2'))
    with pytest.raises(SceneParsingError, match=r"line 1.*version is 2"):
        list(read_scenes(tmp_path / "s.jsonl"))


@pytest.mark.parametrize(("fault", "kept"), [(OSError, []), (KeyboardInterrupt, ["s.partial.jsonl"])])
def test_a_failed_write_leaves_the_old_file_and_after_ctrl_c_the_finished_scenes(tmp_path, fault, kept):
    def interrupted():
        yield SCENE
        raise fault

    write_scenes(tmp_path / "s.jsonl", [SCENE, SCENE])
    with pytest.raises((OSError, SceneParsingError)):
        write_scenes(tmp_path / "s.jsonl", interrupted())
    assert sorted(os.listdir(tmp_path)) == ["s.jsonl", *kept]
    assert [iou(s.cuboids[0], SCENE.cuboids[0]) for s in read_scenes(tmp_path / "s.jsonl")] == pytest.approx(
        [1, 1], 1e-4
    )


def test_omni3d_boxes_have_the_corners_that_the_dataset_lists(nyu):
    annotation = json.loads(nyu.path.read_text())["annotations"][0]
    corners = nyu.objects(0)[0].cuboid.corners
    assert np.linalg.norm(corners[:, None] - annotation["bbox3D_cam"], axis=2).min(1).max() < 1e-3


def test_omni3d_round_trip_keeps_the_front(tmp_path):
    cuboid = box("bed", size=(2, 1, 0.5), yaw=2)
    write_dataset(tmp_path / "d.json", {}, [{"id": 4}], [(TrueObject(cuboid, np.array([1, 2, 3, 4.0])),)])
    assert Dataset(tmp_path / "d.json").objects(0)[0].cuboid.corners == pytest.approx(cuboid.corners, abs=1e-4)


@pytest.mark.parametrize("text", ["", "[]", '{"version": 1}', '{"images": [3]}'])
def test_other_json_is_not_a_dataset(tmp_path, text):
    (tmp_path / "d.json").write_text(text)
    with pytest.raises(SceneParsingError, match="Omni3D"):
        Dataset(tmp_path / "d.json")


def test_exif_turns_the_picture_and_gives_its_lens(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 36
    Image.new("RGB", (360, 240)).save(tmp_path / "a.jpg", exif=exif)
    frame = read_frame(tmp_path / "a.jpg")
    assert (frame.image.shape, frame.calibration, frame.camera.fx) == ((360, 240, 3), "exif", pytest.approx(360))
    assert read_frame(tmp_path / "a.jpg", Lens(fov_degrees=90)).camera.fx == pytest.approx(120)


@pytest.mark.parametrize("pixels", [np.full((4, 4), 128, np.uint8), np.full((4, 4), 32800, np.uint16)])
def test_grey_of_either_depth_is_the_same_picture(tmp_path, pixels):
    Image.fromarray(pixels).save(tmp_path / "a.png")
    assert np.array_equal(read_image(tmp_path / "a.png"), np.full((4, 4, 3), 128))


def test_an_oversized_image_is_refused(tmp_path):
    Image.new("L", (9000, 2)).save(tmp_path / "a.png")
    with pytest.raises(SceneParsingError, match="9000x2"):
        read_image(tmp_path / "a.png")
