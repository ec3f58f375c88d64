"""Each awkward camera, once from a bag and once through the installed node. Both must see the same room."""

import struct
from dataclasses import replace

import cv2
import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2: run `make test`")

from messages import TYPES, compressed, image, info, new, tf, write_bag
from rclpy.qos import DurabilityPolicy, QoSProfile
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from tf2_msgs.msg import TFMessage

from scene_parsing_ros.geometry import Camera, camera_from_level, iou, yaw_rotation
from scene_parsing_ros.geometry.transforms import BODY_FROM_OPTICAL
from scene_parsing_ros.io.calibration import Lens
from scene_parsing_ros.io.sources import read_frames
from scene_parsing_ros.messaging.reading import cuboids_of
from scene_parsing_ros.ros.driver import running_node
from scene_parsing_ros.settings import Settings

KINDS = {kind.__name__: kind for kind in (CameraInfo, CompressedImage, Image, TFMessage)}
LATCHED = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def encoded(pixels, suffix=".png"):
    return cv2.imencode(suffix, pixels)[1].tobytes()


def bayer(rgb, order):
    mosaic = np.zeros(rgb.shape[:2], np.uint8)
    for (row, column), colour in zip(np.ndindex(2, 2), order, strict=True):
        mosaic[row::2, column::2] = rgb[row::2, column::2, "rgb".index(colour)]
    return {"image": image(mosaic, f"bayer_{order}8")}


def semi_planar(frame):
    height, planar = frame.camera.height, cv2.cvtColor(frame.image, cv2.COLOR_RGB2YUV_I420)
    chroma = planar[height:].reshape(2, -1).T.reshape(height // 2, -1)
    return {"image": replace(image(np.vstack([planar[:height], chroma]), "nv12"), height=height)}


def padded(frame):
    return {"image": replace(image(np.pad(frame.image, ((0, 0), (0, 3), (0, 0)))), width=frame.camera.width)}


def distorted(frame, model, d):
    camera = frame.camera
    pixels = np.stack(np.meshgrid(range(camera.width), range(camera.height)), -1).reshape(-1, 1, 2).astype(np.float32)
    straighten = cv2.fisheye.undistortPoints if model == "equidistant" else cv2.undistortPoints
    sources = straighten(pixels, camera.matrix, np.array(d), P=camera.matrix).reshape(camera.height, -1, 2)
    bent = cv2.remap(frame.image, sources, None, cv2.INTER_CUBIC)
    return {"image": image(bent), "camera_info": replace(info(camera), distortion_model=model, d=np.array(d))}


def only_p(frame):
    projection = np.column_stack([frame.camera.matrix, np.zeros(3)]).ravel()
    return {"camera_info": replace(info(frame.camera), k=np.zeros(9), p=projection)}


def binned(frame):
    double = frame.camera.resized(2 * frame.camera.width, 2 * frame.camera.height)
    roi = new("sensor_msgs/RegionOfInterest", 100, 0, double.height, double.width, False)
    return {"camera_info": replace(info(double.cropped(-100, 0, 2000, 1000)), binning_x=2, binning_y=2, roi=roi)}


def mount(frame, turn=np.eye(3)):  # noqa: B008
    """`turn` takes the optical frame to the one that TF names."""
    rotation = Rotation.from_matrix(camera_from_level(frame.up).T @ turn.T)
    return {"/tf": tf("base_footprint", "camera", 1, (0, 0, frame.camera_height), rotation)}


def sideways(frame, turns):
    pixels = np.rot90(frame.image, turns)
    camera = replace(Camera.from_fov(*pixels.shape[1::-1], 60), fx=frame.camera.fx, fy=frame.camera.fy)
    return {"image": image(pixels), "camera_info": info(camera), **mount(frame, yaw_rotation(-turns * np.pi / 2))}


def inverse_depth(frame):
    values = np.where(frame.depth > 0, 10100 / frame.depth.clip(min=0.2) - 500, 0).round().astype(np.uint16)
    data = struct.pack("<iff", 0, 10100, -500) + encoded(values)
    return {"depth/compressedDepth": compressed(data, "32FC1; compressedDepth")}


def other_sensor(frame):
    """Half the size, and upside down."""
    depth = frame.depth[::-2, ::-2].astype(np.float32)
    return {
        "depth": image(depth, "32FC1", frame="sensor"),
        "depth_camera_info": info(frame.camera.resized(*depth.shape[::-1])),
        "/tf": tf("camera", "sensor", 1, turn=Rotation.from_euler("z", np.pi)),
    }


# Each: what differs from a plain RGB camera, the source of the scale, and the rotation to the frame that is named.
SAME, MONOCULAR = np.eye(3), "monocular"
CAMERAS = {
    "bgra8": (lambda f: {"image": image(cv2.cvtColor(f.image, cv2.COLOR_RGB2BGRA), "bgra8")}, MONOCULAR, SAME),
    "yuyv": (lambda f: {"image": image(cv2.cvtColor(f.image, cv2.COLOR_RGB2YUV_YUY2), "yuyv")}, MONOCULAR, SAME),
    "nv12": (semi_planar, MONOCULAR, SAME),
    "bayer": (lambda f: bayer(f.image, "rggb"), MONOCULAR, SAME),
    "big-endian": (lambda f: {"image": image((f.image * np.uint16(256)).astype(">u2"), "rgb16")}, MONOCULAR, SAME),
    "padded": (padded, MONOCULAR, SAME),
    "P alone": (only_p, MONOCULAR, SAME),
    "larger calibration": (lambda f: {"camera_info": info(f.camera.resized(1280, 960))}, MONOCULAR, SAME),
    "binning and ROI": (binned, MONOCULAR, SAME),
    "plumb_bob": (lambda f: distorted(f, "plumb_bob", [-0.1, 0.01, 0, 0, 0]), MONOCULAR, SAME),
    "rational": (lambda f: distorted(f, "rational_polynomial", [0, 0, 0, 0, 0, 0.1, 0, 0]), MONOCULAR, SAME),
    "equidistant": (lambda f: distorted(f, "equidistant", [0.1, 0, 0, 0]), MONOCULAR, SAME),
    "jpeg": (
        lambda f: {"image/compressed": compressed(encoded(f.image[..., ::-1], ".jpg"), "rgb8; jpeg compressed bgr8")},
        MONOCULAR,
        SAME,
    ),
    "upside down": (lambda f: sideways(f, 2), "mount", yaw_rotation(np.pi)),
    "on its side": (lambda f: sideways(f, 1), "mount", yaw_rotation(-np.pi / 2)),
    "x forward": (lambda f: mount(f, BODY_FROM_OPTICAL), "mount", BODY_FROM_OPTICAL),
    "late depth": (lambda f: {"depth": image((1000 * f.depth).astype("u2"), "16UC1", 1.005)}, "depth", SAME),
    "inverse depth": (inverse_depth, "depth", SAME),
    "another sensor": (other_sensor, "depth", SAME),
}


@pytest.fixture(scope="module")
def node():
    with running_node(["device:=cpu"]) as driver:
        driver.node.destroy_publisher(driver.images)
        driver.node.destroy_publisher(driver.infos)
        yield driver


@pytest.fixture(scope="module")
def room(rooms, parser):
    """The rendered frame in which most is found."""
    return max(map(rooms.frame, range(len(rooms))), key=lambda f: sum(c.score > 0.7 for c in parser.parse(f).cuboids))


def through_node(node, messages, seconds):
    """All is latched and sent once. Each camera has its own time and frames, so that none sees another's inputs."""
    publishers = []
    for topic, message in sorted(messages.items(), key=lambda pair: pair[0].startswith("image")):
        if topic.startswith("image"):
            node.spin_until(lambda: all(publisher.get_subscription_count() for publisher in publishers))
            node.spin_until(lambda: False, 0.6)
        for part in getattr(message, "transforms", [message]):
            part.header.stamp.sec = seconds
            part.header.frame_id = part.header.frame_id.replace("camera", f"camera{seconds}")
            if topic == "/tf":
                part.child_frame_id = part.child_frame_id.replace("camera", f"camera{seconds}")
        publishers.append(node.node.create_publisher(KINDS[message.__msgtype__.split("/")[-1]], topic, LATCHED))
        publishers[-1].publish(bytes(TYPES.serialize_cdr(message, message.__msgtype__)))
    answers = node.received["cuboids"]
    assert node.spin_until(lambda: answers and answers[-1].header.stamp.sec == seconds, 30)
    for publisher in publishers:
        node.node.destroy_publisher(publisher)
    return answers[-1]


@pytest.mark.parametrize("name", CAMERAS)
def test_a_bag_and_the_node_see_the_plain_cameras_room(name, node, room, parser, tmp_path):
    change, scale_source, turn = CAMERAS[name]
    messages = {"camera_info": info(room.camera), "image": image(room.image)} | change(room)
    if "image/compressed" in messages:
        del messages["image"]
    known = {"depth": {"depth": room.depth}, "mount": {"up": room.up, "camera_height": room.camera_height}}
    plain = parser.parse(
        replace(room, **{"depth": None, "up": None, "camera_height": None} | known.get(scale_source, {}))
    )

    recorded = {"depth_camera_info": "/camera/depth/camera_info", "/tf": "/tf"}
    path = write_bag(tmp_path / "a", [(1, recorded.get(topic, f"/camera/{topic}"), m) for topic, m in messages.items()])
    [frame] = read_frames(path, Lens(), Settings(), estimate_up=parser.estimate_up)
    scene = parser.parse(frame)
    named = [cuboid.transformed(turn) if frame.x_forward else cuboid for cuboid in scene.cuboids]
    largest = max(plain.cuboids, key=lambda cuboid: cuboid.volume).transformed(turn)
    assert max(iou(largest, cuboid) for cuboid in named) > 0.4
    if turn is SAME or frame.x_forward:  # each ray has the colour that the plain camera saw along it
        rays = frame.camera.matrix @ np.linalg.inv(room.camera.matrix)
        expected = cv2.warpPerspective(room.image, rays, frame.image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
        assert np.abs(frame.image - expected.astype(int)).mean() < 3

    answer = through_node(node, messages, 100 * (1 + list(CAMERAS).index(name)))
    assert answer.scale_source == scene.scale_source == scale_source
    assert all(iou(sent, own) > 0.99 for sent, own in zip(cuboids_of(answer), named, strict=True))
