import itertools
import shutil

import cv2
import numpy as np
import pytest

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.io.bag_topics import camera_topics
from scene_parsing_ros.io.calibration import Lens
from scene_parsing_ros.io.sources import read_frames
from scene_parsing_ros.settings import Settings

FOV = Lens(fov_degrees=60)


def frames(path, lens=FOV, topic=None, **settings):
    return list(itertools.islice(read_frames(path, lens, Settings(**settings), topic), 20))


def test_a_real_walk_comes_with_calibration_depth_and_gravity(data, tmp_path):
    shutil.copy(data / "bags/living_room/living_room.mcap", tmp_path)  # and without its metadata
    for path in (data / "bags/living_room", tmp_path):
        read = frames(path, Lens())
        assert [frame.id for frame in read] == list(range(20))
        assert all(1 < np.median(frame.depth) < 5 and frame.up[1] < -0.7 for frame in read)
        assert (read[0].camera_height, read[0].frame_id) == (None, "camera_optical_frame")
    plain = frames(tmp_path, Lens(), depth=False, pose=False)[0]
    assert (plain.depth, plain.up) == (None, None)


def test_ros_1_raw_and_compressed_give_the_same_picture(data):
    [raw] = frames(data / "bags/spot_ros1/raw.bag", topic="/spot/camera/hand_color/image")
    [jpeg] = frames(data / "bags/spot_ros1/compressed.bag", topic="/spot/camera/hand_color/image/compressed")
    assert raw.image.mean((0, 1)) == pytest.approx(jpeg.image.mean((0, 1)), abs=8)
    assert raw.depth is None  # the bag's depth is another camera's


def test_a_bag_without_type_definitions(data):
    assert [frame.image.shape for frame in frames(data / "bags/tiny_db3")] == [(2, 2, 3)] * 3


@pytest.mark.parametrize(
    ("bag", "cause"),
    [
        ("spot_ros1/raw.bag", "--topic: /spot/camera/frontleft/image, "),
        ("spot_ros1/compressedDepth.bag", "no camera images"),
        ("tiny_db3", "--calibration or --fov"),
        ("no_camera/db3", "only AAA, BBB"),
        ("no_camera/db3_zstd", "only /rosout"),
        ("no_camera/mcap_zstd", "only /rosout"),
    ],
)
def test_other_bags_name_the_cause(data, bag, cause):
    with pytest.raises(SceneParsingError, match=cause):
        frames(data / "bags" / bag, Lens())


def test_an_rgbd_drivers_topics_are_told_apart():
    types = {
        "/tf_static": "tf2_msgs/msg/TFMessage",
        "/camera/color/image_raw/compressed": "sensor_msgs/msg/CompressedImage",
    }
    for stream in ("color", "depth", "aligned_depth_to_color"):
        types[f"/camera/{stream}/image_raw"] = "sensor_msgs/msg/Image"
        types[f"/camera/{stream}/camera_info"] = "sensor_msgs/msg/CameraInfo"
    assert camera_topics(types, None) == (
        "/camera/color/image_raw",
        {
            "/tf_static": "tf_static",
            "/camera/color/camera_info": "camera_info",
            "/camera/aligned_depth_to_color/image_raw": "depth",
            "/camera/aligned_depth_to_color/camera_info": "depth_camera_info",
        },
    )


def test_a_video_gives_stamped_frames_and_says_when_it_breaks_off(tmp_path):
    path = tmp_path / "a.avi"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), 10, (64, 48))
    for _ in range(15):
        writer.write(np.random.default_rng(0).normal((50, 100, 200), 9, (48, 64, 3)).astype(np.uint8))
    writer.release()
    read = frames(path)
    assert [frame.stamp_ns for frame in read] == pytest.approx(np.arange(15) * 1e8)
    assert read[0].image.mean((0, 1)) == pytest.approx([200, 100, 50], abs=5)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(SceneParsingError, match="partial"):
        frames(path)
