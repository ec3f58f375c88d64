import json
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2: run `make test`")

from messages import compressed, image
from std_msgs.msg import Header

from scene_parsing_ros.drawing.overlay import draw_overlay
from scene_parsing_ros.io.camera_messages import decode_image
from scene_parsing_ros.io.depth_messages import decode_depth
from scene_parsing_ros.messaging.messages import image_message
from scene_parsing_ros.ros.messages import KIT
from scene_parsing_ros.samples import sample_frames

SYSTEM_PYTHON = ["/usr/bin/python3", "-s"]
CHANNELS = {"rgb8": 3, "bgr8": 3, "rgba8": 4, "bgra8": 4, "mono8": 1, "yuv422": 2}
CHANNELS |= {f"bayer_{order}8": 1 for order in ("rggb", "bggr", "gbrg", "grbg")}


@pytest.fixture
def cv_bridge(tmp_path):
    clean = {"PATH": "/usr/bin"}
    if subprocess.run([*SYSTEM_PYTHON, "-c", "import cv_bridge"], env=clean, capture_output=True).returncode:
        pytest.skip("needs Debian's python3-cv-bridge")

    def read(messages):
        for name, message in messages.items():
            keys = ("format", "height", "width", "step", "encoding", "is_bigendian")
            fields = {key: getattr(message, key) for key in keys if hasattr(message, key)}
            (tmp_path / f"{name}.json").write_text(json.dumps(fields))
            (tmp_path / f"{name}.bin").write_bytes(bytes(message.data))
        subprocess.run(
            [*SYSTEM_PYTHON, Path(__file__).with_name("cv_bridge_oracle.py"), tmp_path], env=clean, check=True
        )
        return {name: np.load(tmp_path / f"{name}.npy") for name in messages}

    return read


def test_the_decoder_reads_what_cv_bridge_reads(cv_bridge):
    """But for padded rows, whose step Debian's version ignores."""
    random = np.random.default_rng(0)
    messages = {name: image(random.integers(0, 256, (6, 8, count), np.uint8), name) for name, count in CHANNELS.items()}
    for order in "<>":
        values = random.integers(1, 2**16, (6, 8)).astype(f"{order}u2")
        messages |= {f"grey{order}": image(values, "mono16"), f"depth{order}": image(values, "16UC1")}
    for suffix in ("jpg", "png"):
        messages[suffix] = compressed(
            cv2.imencode(f".{suffix}", sample_frames()[0].image[:64, :64])[1].tobytes(), suffix
        )
    for name, expected in cv_bridge(messages).items():
        ours = decode_depth(messages[name], 1) if name.startswith("depth") else decode_image(messages[name])
        assert np.abs(ours - expected.astype(float)).max() <= 1, name


def test_cv_bridge_reads_the_overlay(cv_bridge, parser):
    frame = sample_frames()[1]
    overlay = draw_overlay(frame.image, parser.parse(frame))
    assert np.array_equal(cv_bridge({"overlay": image_message(KIT, Header(), overlay)})["overlay"], overlay)
