import array

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2: run `make test`")

from sensor_msgs.msg import CameraInfo, Image, RegionOfInterest

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.io.camera_messages import decode_calibration, decode_image

ORANGE = (200, 100, 50)
Y, U, V = 122, 91, 175  # the same colour, in BT.601


def image_of(encoding, rows, **fields):
    """A 4x4 image that repeats one or two rows of bytes, each with 3 bytes of padding."""
    data = b"".join(bytes(rows[number % len(rows)]) + b"pad" for number in range(4))
    return Image(width=4, height=4, step=len(data) // 4, encoding=encoding, data=array.array("B", data), **fields)


@pytest.mark.parametrize(
    ("encoding", "rows"),
    [
        ("rgb8", [ORANGE * 4]),
        ("bgr8", [ORANGE[::-1] * 4]),
        ("rgba8", [(*ORANGE, 255) * 4]),
        ("bgra8", [(*ORANGE[::-1], 255) * 4]),
        ("yuv422", [(U, Y, V, Y) * 2]),
        ("yuv422_yuy2", [(Y, U, Y, V) * 2]),
        ("bayer_rggb8", [(200, 100) * 2, (100, 50) * 2]),
        ("bayer_bggr8", [(50, 100) * 2, (100, 200) * 2]),
        ("bayer_gbrg8", [(100, 50) * 2, (200, 100) * 2]),
        ("bayer_grbg8", [(100, 200) * 2, (50, 100) * 2]),
    ],
)
def test_every_encoding_gives_the_same_picture(encoding, rows):
    assert decode_image(image_of(encoding, rows)) == pytest.approx(np.broadcast_to(ORANGE, (4, 4, 3)), abs=3)


@pytest.mark.parametrize(("big_endian", "grey"), [(0, 200), (1, 7)])
def test_sixteen_bits_in_either_order(big_endian, grey):
    assert (decode_image(image_of("mono16", [(7, 200) * 4], is_bigendian=big_endian)) == grey).all()


@pytest.mark.parametrize(("encoding", "cause"), [("32FC1", "rgb8"), ("rgba8", "do not agree")])
def test_a_wrong_message_names_the_cause(encoding, cause):
    with pytest.raises(SceneParsingError, match=cause):
        decode_image(image_of(encoding, [ORANGE * 4]))


def test_binning_and_the_region_of_interest_apply_once():
    roi = RegionOfInterest(x_offset=100, y_offset=10, width=8, height=8)
    info = CameraInfo(width=640, height=480, k=[500.0, 0.0, 320.0, 0.0, 500.0, 240.0, 0.0, 0.0, 1.0], roi=roi)
    info.binning_x = info.binning_y = 2
    camera = decode_calibration(info).camera_for(4, 4)
    assert (camera.fx, camera.cx) == (250, pytest.approx(110, abs=0.5))
