"""Bags as they are left by each recorder, and by a flat battery."""

import numpy as np
import pytest
from messages import LEVEL, image, info, tf, write_bag

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Camera
from scene_parsing_ros.io.calibration import Lens
from scene_parsing_ros.io.recording import bag_files
from scene_parsing_ros.io.sources import read_frames
from scene_parsing_ros.settings import Settings

CAMERA = Camera.from_fov(320, 240, 60)
COUNT = 20
PIXELS = np.random.default_rng(0).integers(0, 255, (COUNT, 240, 320, 3), np.uint8)
STORAGES = [("mcap", None), ("mcap", "STORAGE"), ("mcap", "FILE"), ("sqlite3", None), ("sqlite3", "FILE")]
STORAGES += [("sqlite3", "MESSAGE"), ("ros1", None), ("ros1", "LZ4"), ("ros1", "BZ2")]


def recorded(numbers=range(COUNT)):
    yield 1 + numbers[0], "/camera/camera_info", info(CAMERA)
    yield from ((1 + number, "/camera/image_raw", image(PIXELS[number], seconds=1 + number)) for number in numbers)


def read(path):
    """The frames, and the error that ended them."""
    frames = []
    try:
        frames.extend(read_frames(path, Lens(), Settings()))
    except SceneParsingError as error:
        return frames, str(error)
    return frames, None


@pytest.mark.parametrize(("storage", "compression"), STORAGES)
def test_every_storage_is_read_whole_without_metadata_and_in_part_when_cut(tmp_path, storage, compression):
    path = write_bag(tmp_path / ("a.bag" if storage == "ros1" else "a"), recorded(), storage, compression)
    (path / "metadata.yaml").unlink() if path.is_dir() else None
    frames, error = read(path)
    assert (np.array_equal([frame.image for frame in frames], PIXELS), frames[0].camera, error) == (True, CAMERA, None)

    [file] = bag_files(path)
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    frames, error = read(path)
    assert COUNT / 3 < len(frames) < COUNT
    assert np.array_equal([frame.image for frame in frames], PIXELS[: len(frames)])
    assert "partial" in error


def test_split_files_are_read_in_order_of_time_and_a_lost_one_is_named(tmp_path):
    whole = write_bag(tmp_path / "a", recorded(range(5)))
    for name, numbers in (("a_2.mcap", range(5, 10)), ("a_10.mcap", range(10, COUNT))):
        bag_files(write_bag(tmp_path / name, recorded(numbers)))[0].rename(whole / name)
    frames, error = read(whole)
    assert ([frame.stamp_ns // 10**9 for frame in frames], error) == (list(range(1, COUNT + 1)), None)
    (whole / "a.mcap").unlink()
    frames, error = read(whole)
    assert len(frames) == COUNT - 5
    assert "a.mcap is missing" in error


def test_a_file_with_nothing_left_says_so(tmp_path):
    (tmp_path / "a.mcap").write_bytes(b"junk")
    assert "Cannot read any message" in read(tmp_path / "a.mcap")[1]


def test_corrupt_messages_cost_only_themselves_and_late_static_tf_is_read_first(tmp_path, caplog):
    junk = [(2.5, "/camera/image_raw", b"\0\1\0\0junk"), (2.6, "/camera/camera_info", b"junk")]
    mount = (30, "/tf_static", tf("base_footprint", "camera", 0, (0, 0, 0.4), LEVEL))
    frames, error = read(write_bag(tmp_path / "a", sorted([*recorded(), *junk, mount], key=lambda row: row[0])))
    assert "corrupt" in str(frames.pop(2))
    assert ([frame.camera_height for frame in frames], error) == ([pytest.approx(0.4)] * COUNT, None)
    assert "/camera/camera_info: 1" in caplog.text
