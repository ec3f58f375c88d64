"""The installed node, as its own process, over DDS."""

import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml

pytest.importorskip("rclpy", reason="needs ROS 2: run `make test`")

from diagnostic_msgs.msg import DiagnosticStatus
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import DescribeParameters, SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Image
from visualization_msgs.msg import Marker

from scene_parsing_ros.evaluation.detection import Comparison, score_detections
from scene_parsing_ros.geometry import Camera, Frame, Scene, iou
from scene_parsing_ros.io.camera_messages import decode_image
from scene_parsing_ros.messaging.messages import camera_messages
from scene_parsing_ros.messaging.reading import cuboids_of, planes_of
from scene_parsing_ros.ros.driver import running_node
from scene_parsing_ros.ros.messages import KIT
from scene_parsing_ros.ros.parameters import NAMES, NodeSettings
from scene_parsing_ros.samples import sample_frames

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
        assert sum(marker.type == Marker.TRIANGLE_LIST for marker in drawn) == sum(p.label != "ceiling" for p in planes)
        assert all(marker.color.a > 0 for marker in drawn)
        comparisons.append(Comparison(Scene(frame.camera, expected.up, tuple(cuboids), ()), nyu.objects(index)))
    assert score_detections(comparisons).recall > 0.3


def test_markers_vanish_with_their_cuboids(node):
    before = {(m.ns, m.id) for m in node.parse(sample_frames()[0])["markers"].markers if m.type == Marker.CUBE}
    after = node.parse(BLANK)
    assert before
    assert not after["cuboids"].cuboids
    assert before <= {(m.ns, m.id) for m in after["markers"].markers if m.action == Marker.DELETE}


def test_a_frame_without_calibration_gets_no_answer_and_a_diagnostic(node):
    node.parse(BLANK)
    image, info = camera_messages(KIT, node.header(), BLANK)
    info.k, info.p = np.zeros(9), np.zeros(12)
    node.infos.publish(info)
    assert node.spin_until(
        lambda: node.images.publish(image) or "Calibrate the camera" in node.statuses[-1].message, 20
    )
    assert node.statuses[-1].level == DiagnosticStatus.ERROR
    image.header = node.header()
    node.images.publish(image)
    assert not node.spin_until(lambda: node.answers(image.header), 1)
    assert node.parse(sample_frames()[1])["cuboids"].cuboids


def figures(node):
    """From a status that was made after now."""
    count = len(node.statuses)
    assert node.spin_until(lambda: len(node.statuses) > count + 1)
    return {pair.key: pair.value for pair in node.statuses[-1].values}


def test_corrupt_and_oversized_messages_are_counted_and_skipped(node):
    node.parse(BLANK)
    before = figures(node)
    whole, info = camera_messages(KIT, node.header(), BLANK)
    for message in (
        serialize_message(whole)[:200],
        Image(width=64, height=48, step=192, encoding="rgb8"),
        Image(width=9000, height=1, step=9000, encoding="mono8", data=bytes(9000)),
    ):
        node.images.publish(message)
        node.spin_until(lambda: False, 0.4)
    node.infos.publish(serialize_message(info)[:40])
    after = figures(node)
    assert "8192" in node.statuses[-1].message
    counts = ("images skipped as corrupt or unusable", "other corrupt messages", "images parsed")
    assert [int(after[key]) - int(before[key]) for key in counts] == [3, 1, 0]
    node.parse(BLANK)
    healthy = figures(node)
    assert (healthy["device"], healthy["scale source"]) == ("cpu", "monocular")
    assert 0 < float(healthy["latency (ms)"]) < 60_000


def test_a_camera_that_stops_is_reported_and_may_return_at_another_resolution(node):
    node.parse(BLANK)
    node.node.destroy_publisher(node.images)
    assert node.spin_until(lambda: "Nothing publishes images on" in node.statuses[-1].message, 20)
    node.images = node.node.create_publisher(Image, "image", 1)
    frame = sample_frames()[1]
    assert node.parse(replace(frame, image=frame.image[48:336], camera=frame.camera.cropped(0, 48, 512, 288)))[
        "cuboids"
    ].cuboids


def test_detections_obstacles_and_the_overlay_show_the_same_cuboids(node, knowledge):
    node.listen("detections", "obstacles", "overlay")
    frame, answers = sample_frames()[1], {}
    while not answers.keys() >= {"detections", "obstacles", "overlay"}:
        header = node.parse(frame)["cuboids"].header
        node.spin_until(lambda header=header: "overlay" in node.answers(header), 3)
        answers = node.answers(header)
    sent, detections = answers["cuboids"].cuboids, answers["detections"].detections
    assert [(d.id, d.results[0].hypothesis.class_id, d.bbox.center, d.bbox.size) for d in detections] == [
        (c.id, c.label, c.pose, c.size) for c in sent
    ]
    assert all(d.header == header and d.results[0].pose.pose == d.bbox.center for d in detections)
    assert detections[0].results[0].pose.covariance[7] == pytest.approx(sent[0].position_std ** 2)
    cloud, solid = answers["obstacles"], [c for c in cuboids_of(answers["cuboids"]) if knowledge.is_solid(c.label)]
    points = np.frombuffer(cloud.data, "<f4").reshape(cloud.width, 3)
    inside = np.array([cuboid.contains(points, 0.02) for cuboid in solid])
    assert (cloud.header, inside.any(0).all(), inside.any(1).all()) == (header, True, True)
    assert 0.5 < (decode_image(answers["overlay"]) == frame.image).mean() < 0.99


def set_parameter(node, name, value):
    [result] = node.call(
        "set_parameters", SetParameters, parameters=[Parameter(name, value=value).to_parameter_msg()]
    ).results
    return result


def test_parameters_are_described_checked_and_changed_while_running(node):
    descriptors = node.call("describe_parameters", DescribeParameters, names=NAMES).descriptors
    assert all(descriptor.description for descriptor in descriptors)
    assert descriptors[NAMES.index("min_score")].floating_point_range[0].to_value == 1
    for name, value in (
        ("min_score", 1.5),
        ("min_score", 2),
        ("iterations", "many"),
        ("camera_axes", "x"),
        ("device", "auto"),
    ):
        result = set_parameter(node, name, value)
        assert (result.successful, name in result.reason) == (False, True)
    assert set_parameter(node, "min_score", 1).successful
    assert not node.parse(sample_frames()[1])["cuboids"].cuboids
    assert set_parameter(node, "min_score", 0.5).successful
    assert node.parse(sample_frames()[1])["cuboids"].cuboids


def test_a_second_node_follows_a_lifecycle_manager_and_leaves_the_first_alone(node):
    def change(transition):
        return other.call("change_state", ChangeState, transition=Transition(id=transition)).success

    with running_node(["autostart:=false", "weights:=absent"]) as other:
        assert "unconfigured" in other.statuses[-1].message
        assert "unconfigured" in other.refine().message
        assert not change(Transition.TRANSITION_CONFIGURE)
        assert other.spin_until(lambda: "Cannot use the weights" in other.statuses[-1].message)
        assert set_parameter(other, "weights", "").successful
        assert change(Transition.TRANSITION_CONFIGURE)
        assert change(Transition.TRANSITION_ACTIVATE)
        assert not change(Transition.TRANSITION_CONFIGURE)
        assert other.parse(sample_frames()[1])["cuboids"].cuboids
        assert not node.parse(BLANK)["cuboids"].cuboids
        assert change(Transition.TRANSITION_DEACTIVATE)
        assert other.spin_until(lambda: {m.action for m in other.received["markers"][-1].markers} == {Marker.DELETE})
        assert other.spin_until(lambda: not other.images.get_subscription_count())
        assert change(Transition.TRANSITION_ACTIVATE)
        assert other.parse(sample_frames()[1])["cuboids"].cuboids
    assert other.process.returncode == 0


def test_a_fast_camera_builds_no_queue(node):
    node.parse(BLANK)
    before = int(figures(node)["images dropped for newer ones"])
    node.received["cuboids"].clear()
    for _ in range(60):
        header = node.header()
        node.send(*camera_messages(KIT, header, BLANK))
    assert node.spin_until(lambda: "cuboids" in node.answers(header), 20)
    assert len(node.received["cuboids"]) < 20
    assert int(figures(node)["images dropped for newer ones"]) - before >= 60 - len(node.received["cuboids"]) - 2


def test_a_best_effort_camera_is_heard_and_parameters_apply():
    override = "qos_overrides.{namespace}/scene_parser/overlay.publisher.reliability:=best_effort"
    with running_node(["min_score:=1", override], qos=qos_profile_sensor_data) as driver:
        [overlay] = driver.node.get_publishers_info_by_topic(driver.node.resolve_topic_name("scene_parser/overlay"))
        assert overlay.qos_profile.reliability == qos_profile_sensor_data.reliability
        frame = sample_frames()[1]
        answers = driver.parse(replace(frame, image=frame.image[::8, ::8], camera=frame.camera.resized(64, 48)))
        assert set_parameter(driver, "reliability", "reliable").successful
        assert driver.spin_until(lambda: "asks for more" in driver.statuses[-1].message, 20)
    assert not answers["cuboids"].cuboids
    assert answers["planes"].planes


@pytest.mark.parametrize(
    ("parameter", "cause"),
    [
        ("weights:=absent", "Cannot use the weights absent"),
        ("min_scor:=0.3", "Write min_score"),
        ("min_score:=7.0", "min_score"),
    ],
)
def test_a_wrong_parameter_ends_the_node_with_one_line(parameter, cause):
    result = subprocess.run(["scene_parser", "--ros-args", "-p", parameter], capture_output=True, text=True)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert cause in result.stderr


def test_the_parameter_file_holds_the_defaults():
    values = yaml.safe_load((ROOT / "config/scene_parser.yaml").read_text())["/**/scene_parser"]["ros__parameters"]
    assert values == {name: "" if (value := getattr(NodeSettings(), name)) is None else value for name in NAMES}
