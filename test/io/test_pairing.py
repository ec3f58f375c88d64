import struct

import cv2
import numpy as np
import pytest
from messages import LEVEL, compressed, image, info, tf
from scipy.spatial.transform import Rotation

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Camera, Plane
from scene_parsing_ros.io.camera_messages import decode_image
from scene_parsing_ros.io.depth_messages import decode_depth
from scene_parsing_ros.io.pairing import Pairing
from scene_parsing_ros.io.transform_buffer import NoTransformError, TransformBuffer
from scene_parsing_ros.settings import Settings

CAMERA = Camera.from_fov(64, 48, 60)
ORANGE = np.full((48, 64, 3), (200, 100, 50), np.uint8)
MILLIMETRES = np.array([[2000, 0]], np.uint16)


def encoded(pixels, suffix=".png"):
    return cv2.imencode(suffix, pixels)[1].tobytes()


def paired(*inputs, **settings):
    pairing = Pairing(Settings(**settings))
    for role, message in [("camera_info", info(CAMERA)), *inputs]:
        pairing.add(role, message)
    return pairing


@pytest.mark.parametrize("name", ["jpg", "jpeg", "png", "rgb8; jpeg compressed bgr8"])
def test_compressed_colours_are_not_swapped(name):
    message = compressed(encoded(ORANGE[..., ::-1], ".png" if name == "png" else ".jpg"), name)
    assert decode_image(message) == pytest.approx(ORANGE, abs=3)


@pytest.mark.parametrize(("encoding", "chroma"), [("nv12", (91, 175)), ("nv21", (175, 91))])
def test_semi_planar_images(encoding, chroma):
    message = image(np.array([[122] * 4] * 4 + [chroma * 2] * 2, np.uint8), encoding)
    message.height = 4
    assert decode_image(message) == pytest.approx(ORANGE[:4, :4], abs=3)


@pytest.mark.parametrize(
    "message",
    [
        image(MILLIMETRES, "16UC1"),
        image(MILLIMETRES.astype(">u2"), "mono16"),
        *(image(np.array([[2, hole]], np.float32), "32FC1") for hole in (0, np.nan, np.inf, -np.inf)),
        compressed(bytes(12) + encoded(MILLIMETRES), "16UC1; compressedDepth"),
        compressed(encoded(MILLIMETRES), "16UC1; png compressed "),
        compressed(struct.pack("<iff", 0, 5000, -500) + encoded(MILLIMETRES), "32FC1; compressedDepth png"),
    ],
)
def test_every_form_of_depth_is_two_metres_and_a_hole(message):
    assert decode_depth(message, 0.001) == pytest.approx(np.array([[2, 0]]))


def test_what_cannot_be_decoded_is_named():
    with pytest.raises(SceneParsingError, match="RVL"):
        decode_depth(compressed(bytes(40), "16UC1; compressedDepth rvl"), 0.001)
    with pytest.raises(SceneParsingError, match="compressed image"):
        decode_image(compressed(b"junk", "jpeg"))
    with pytest.raises(SceneParsingError, match="9000x1"):
        decode_image(compressed(encoded(np.zeros((1, 9000), np.uint8)), "png"))


def test_depth_a_few_milliseconds_off_is_waited_for_and_paired():
    def depth(seconds, value):
        return "depth", image(np.full((24, 32), value, np.uint16), "16UC1", seconds)

    pairing = paired(depth(0.97, 1), depth_unit=0.25)
    assert not pairing.is_complete(image(ORANGE))
    pairing.add(*depth(1.004, 8))
    assert pairing.is_complete(image(ORANGE))
    assert (pairing.frame(image(ORANGE))[0].depth == 2).all()
    frame, [note] = pairing.frame(image(ORANGE, seconds=5))
    assert frame.depth is None
    assert "20 ms" in note


def test_depth_from_another_camera_is_registered_or_left_with_the_reason():
    wall, sensor, shift = (
        Plane("wall", np.array([0.6, 0, -0.8]), 2.0),
        Camera.from_fov(320, 200, 80),
        np.array([0.2, 0, 0.1]),
    )
    seen = wall.transformed(np.eye(3), -shift).depth_along(sensor.rays()).astype(np.float32)
    pairing = paired(("depth", image(seen, "32FC1", frame="sensor")), pose=False)
    assert "depth_camera_info" in pairing.frame(image(ORANGE))[1][0]
    pairing.add("depth_camera_info", info(sensor))
    assert "does not connect" in pairing.frame(image(ORANGE))[1][0]
    pairing.add("tf_static", tf("camera", "sensor", shift=shift))
    depth = pairing.frame(image(ORANGE))[0].depth
    assert depth == pytest.approx(wall.depth_along(CAMERA.resized(128, 96).rays()), rel=0.02)


def test_gravity_is_interpolated_and_the_height_comes_from_the_floor_frame():
    pairing = paired(
        ("tf_static", tf("base_footprint", "camera", 0, (0, 0, 0.4), LEVEL)), ("tf", tf("/odom", "base_footprint", 0.9))
    )
    assert not pairing.is_complete(image(ORANGE))
    assert pairing.frame(image(ORANGE))[0].up == pytest.approx([0, -1, 0])
    pairing.add("tf", tf("odom", "base_footprint", 1.1, (0, 0, 7), Rotation.from_euler("y", 0.2)))
    frame, notes = pairing.frame(image(ORANGE))
    assert (pairing.is_complete(image(ORANGE)), notes, frame.camera_height) == (True, [], pytest.approx(0.4))
    assert frame.up == pytest.approx([0, -np.cos(0.1), -np.sin(0.1)])


@pytest.mark.parametrize("pitch", [-0.3, 0, 0.5])
def test_an_x_forward_frame_is_noticed_and_can_be_overridden(pitch):
    tree = [
        ("tf_static", tf("odom", "camera", turn=Rotation.from_euler("y", pitch))),
        ("tf_static", tf("camera", "eye", turn=LEVEL)),
    ]
    true_up = pytest.approx([0, -np.cos(pitch), -np.sin(pitch)])
    frame, [note] = paired(*tree).frame(image(ORANGE))
    assert (frame.x_forward, frame.up) == (True, true_up)
    assert "optical_frame" in note
    named, notes = paired(*tree, optical_frame="eye").frame(image(ORANGE))
    assert (named.frame_id, named.x_forward, named.up, notes) == ("eye", False, true_up, [])
    assert frame.fixed_from_camera == pytest.approx(named.fixed_from_camera)
    assert paired(*tree, camera_axes="x_forward").frame(image(ORANGE))[1] == []
    assert not paired(*tree, camera_axes="optical").frame(image(ORANGE))[0].x_forward


def test_a_camera_that_really_looks_at_the_ceiling_is_believed_and_asked_only_at_first():
    asked = []
    pairing = Pairing(Settings(), estimate_up=lambda frame: asked.append(frame) or np.array([0, -0.5, 0.87]))
    pairing.add("camera_info", info(CAMERA))
    pairing.add("tf_static", tf("odom", "camera"))
    assert not any(pairing.frame(image(ORANGE))[0].x_forward for _ in range(10))
    assert len(asked) == 3


@pytest.mark.parametrize(
    ("topic", "kind", "focal"),
    [
        ("/left/image_raw", "auto", CAMERA.fx),
        ("/direct/image", "auto", CAMERA.fx),
        ("/left/image_rect_color", "auto", 40),
        ("/zed/rect/image/compressed", "auto", 40),
        ("/left/image", "rectified", 40),
        ("/left/image_rect", "raw", CAMERA.fx),
    ],
)
def test_rectified_images_use_p_and_are_not_undistorted_again(topic, kind, focal):
    message, pixels = info(CAMERA), np.random.default_rng(0).integers(0, 255, ORANGE.shape, np.uint8)
    message.d[0], message.p = -0.3, np.array([40, 0, 32, 0, 0, 40, 24, 0, 0, 0, 1, 0.0])
    pairing = Pairing(Settings(image_kind=kind), topics=(topic, ""))
    pairing.add("camera_info", message)
    frame, _ = pairing.frame(image(pixels))
    assert (frame.camera.fx, (frame.image == pixels).all()) == (focal, focal == 40)


def test_a_jump_back_in_time_clears_moving_links_and_keeps_static_ones():
    buffer = TransformBuffer()
    buffer.add(tf("base", "camera", shift=(0, 0, 1)), static=True)
    for seconds, x in ((59, 59), (60, 60), (0, 0), (1, 2)):
        buffer.add(tf("odom", "base", seconds, (x, 0, 0)), static=False)
    buffer.add(tf("odom", "base", 0.5, (np.nan, 0, 0)), static=False)
    assert buffer.lookup("odom", "camera", 5 * 10**8)[:3, 3] == pytest.approx([1, 0, 1])
    assert buffer.lookup("camera", "base", 99 * 10**9)[2, 3] == -1
    with pytest.raises(NoTransformError, match="ends before"):
        buffer.lookup("odom", "camera", 59 * 10**9)
