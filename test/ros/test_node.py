"""The installed node, as its own process, over DDS."""

import re
import subprocess
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml

pytest.importorskip("rclpy", reason="needs ROS 2: run `make test`")

from rclpy.qos import qos_profile_sensor_data
from visualization_msgs.msg import Marker

from scene_parsing_ros.evaluation.detection import Comparison, score_detections
from scene_parsing_ros.geometry import Camera, Frame, Scene, iou
from scene_parsing_ros.ros.driver import running_node
from scene_parsing_ros.ros.messages import camera_messages, cuboids_of, planes_of
from scene_parsing_ros.ros.newest import NewestWorker
from scene_parsing_ros.ros.parameters import NAMES
from scene_parsing_ros.samples import sample_frames
from scene_parsing_ros.settings import Settings

ROOT = Path(__file__).parents[2]
BLANK = Frame(np.zeros((48, 64, 3), np.uint8), Camera.from_fov(64, 48, 60))


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("node") / "log.txt"


@pytest.fixture(scope="module")
def node(log):
    with log.open("wb") as file, running_node(["device:=cpu"], log=file) as driver:
        yield driver
    assert driver.process.returncode == 0
    assert "Traceback" not in log.read_text()


def test_real_photographs_come_back_as_cuboids_planes_and_markers(node, nyu, parser):
    comparisons = []
    for index in range(0, len(nyu), 15):
        frame = replace(nyu.frame(index), depth=None, up=None, camera_height=None)
        answers, expected = node.parse(frame), parser.parse(frame)
        cuboids, planes = cuboids_of(answers["cuboids"]), planes_of(answers["planes"])
        assert [(c.id, c.label, c.stable) for c in cuboids] == [(c.id, c.label, c.stable) for c in expected.cuboids]
        assert all(iou(sent, own) > 0.99 for sent, own in zip(cuboids, expected.cuboids, strict=True))
        assert [p.offset for p in planes] == pytest.approx([p.offset for p in expected.planes], abs=1e-3)
        assert all(np.abs(plane.distance(plane.polygon)).max() < 1e-3 for plane in planes)
        assert (answers["cuboids"].stability, answers["cuboids"].scale_source) == (expected.stability, "monocular")

        markers = answers["markers"].markers
        drawn = [marker for marker in markers if marker.action == Marker.ADD]
        assert len({(marker.ns, marker.id) for marker in markers}) == len(markers)
        assert [m.pose for m in drawn if m.type == Marker.CUBE] == [c.pose for c in answers["cuboids"].cuboids]
        assert sum(marker.type == Marker.TRIANGLE_LIST for marker in drawn) == len(planes)
        assert all(marker.color.a > 0 for marker in drawn)
        comparisons.append(Comparison(Scene(frame.camera, expected.up, tuple(cuboids), ()), nyu.objects(index)))
    assert score_detections(comparisons).recall > 0.3


def test_markers_vanish_with_their_cuboids(node):
    before = {(m.ns, m.id) for m in node.parse(sample_frames()[0])["markers"].markers if m.type == Marker.CUBE}
    after = node.parse(BLANK)
    assert before
    assert not after["cuboids"].cuboids
    assert before <= {(m.ns, m.id) for m in after["markers"].markers if m.action == Marker.DELETE}


def test_a_frame_without_calibration_gets_no_answer_and_the_node_stays_up(node, log):
    node.parse(BLANK)
    image, info = camera_messages(node.header(), BLANK)
    info.k, info.p = np.zeros(9), np.zeros(12)
    node.infos.publish(info)
    assert node.spin_until(lambda: node.images.publish(image) or "Calibrate the camera" in log.read_text(), 20)
    image.header = node.header()
    node.images.publish(image)
    assert not node.spin_until(lambda: node.answers(image.header), 1)
    assert node.parse(sample_frames()[1])["cuboids"].cuboids


def test_a_fast_camera_builds_no_queue(node):
    node.parse(BLANK)
    node.received["cuboids"].clear()
    for _ in range(60):
        header = node.header()
        node.send(*camera_messages(header, BLANK))
    assert node.spin_until(lambda: "cuboids" in node.answers(header), 20)
    assert len(node.received["cuboids"]) < 20


def test_a_best_effort_camera_is_heard_and_parameters_apply():
    with running_node(["min_score:=1"], qos=qos_profile_sensor_data) as driver:
        frame = sample_frames()[1]
        answers = driver.parse(replace(frame, image=frame.image[::4, ::4], camera=frame.camera.resized(128, 96)))
    assert not answers["cuboids"].cuboids
    assert answers["planes"].planes


def test_bad_weights_end_the_node_with_one_line():
    result = subprocess.run(["scene_parser", "--ros-args", "-p", "weights:=absent"], capture_output=True, text=True)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert "Cannot use the weights absent" in result.stderr


def test_the_worker_takes_the_newest_item():
    started, release, finished, done = threading.Event(), threading.Event(), threading.Event(), []

    def work(item):
        started.set()
        release.wait()
        done.append(item)
        if item == 3:
            finished.set()

    worker = NewestWorker(work)
    worker.offer(0)
    assert started.wait(10)
    for item in (1, 2, 3):
        worker.offer(item)
    release.set()
    assert finished.wait(10)
    worker.close()
    assert done == [0, 3]


def test_the_parameter_file_holds_the_defaults():
    values = yaml.safe_load((ROOT / "config/scene_parser.yaml").read_text())["/**/scene_parser"]["ros__parameters"]
    assert values == {name: "" if (value := getattr(Settings(), name)) is None else value for name in NAMES}


def test_all_that_the_launch_file_names_is_installed():
    share = ROOT / "install/share/scene_parsing_ros"
    text = (share / "launch/camera.launch.py").read_text()
    assert (share / "config" / re.search(r'"(\w+\.yaml)"', text)[1]).is_file()
    assert (ROOT / "install/lib/scene_parsing_ros" / re.search(r'executable="(\w+)"', text)[1]).is_file()
