"""A real bag's own bytes, played to the installed node."""

import itertools
import signal
import subprocess

import numpy as np
import pytest
from messages import LEVEL, image, info, tf, write_bag
from rosbags.highlevel import AnyReader

pytest.importorskip("rclpy", reason="needs ROS 2: run `make test`")

from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, CompressedImage
from tf2_msgs.msg import TFMessage

from scene_parsing_ros.geometry import iou
from scene_parsing_ros.io.calibration import Lens
from scene_parsing_ros.io.sources import read_frames
from scene_parsing_ros.messaging.reading import cuboids_of, planes_of
from scene_parsing_ros.ros.driver import running_node
from scene_parsing_ros.samples import sample_frames
from scene_parsing_ros.settings import Settings

TOPICS = {
    "/camera/camera_info": ("camera_info", CameraInfo),
    "/camera/image/compressed": ("image/compressed", CompressedImage),
    "/camera/depth/compressedDepth": ("depth/compressedDepth", CompressedImage),
    "/tf": ("/tf", TFMessage),
}


def test_the_node_gives_what_parse_gives_when_depth_and_tf_come_late(data, parser):
    bag, recorded = data / "bags/living_room", {topic: [] for topic in TOPICS}
    with AnyReader([bag]) as reader:
        for connection, _, raw in reader.messages():
            recorded[connection.topic].append(deserialize_message(bytes(raw), TOPICS[connection.topic][1]))
    with running_node(["device:=cpu"]) as node:
        node.node.destroy_publisher(node.images)
        publishers = {topic: node.node.create_publisher(kind, name, 5) for topic, (name, kind) in TOPICS.items()}
        assert node.spin_until(lambda: all(publisher.get_subscription_count() for publisher in publishers.values()))
        node.spin_until(lambda: False, 1)  # the node's side of each match may lag ours
        found = 0
        for frame in itertools.islice(read_frames(bag, Lens(), Settings()), 30, None, 30):
            for topic in ("/tf", "/camera/depth/compressedDepth", "/camera/camera_info"):
                publishers[topic].publish(recorded[topic][frame.id - 1])
            node.spin_until(lambda: False, 0.2)
            for topic, publisher in publishers.items():
                publisher.publish(recorded[topic][frame.id])
                node.spin_until(lambda: False, 0.02)
            header = recorded["/camera/image/compressed"][frame.id].header
            assert node.spin_until(lambda header=header: {"cuboids", "planes"} <= set(node.answers(header)), 60)
            answers, expected = node.answers(header), parser.parse(frame)
            assert answers["cuboids"].scale_source == "depth"
            assert planes_of(answers["planes"])[0].normal == pytest.approx(frame.up, abs=1e-5)
            assert all(iou(a, b) > 0.99 for a, b in zip(cuboids_of(answers["cuboids"]), expected.cuboids, strict=True))
            found += len(expected.cuboids)
    assert found > 4


def test_a_looping_bag_is_played_tracked_and_diagnosed(data, tmp_path):
    """The player, the node and the doctor together."""
    with running_node(["device:=cpu", "use_sim_time:=true"]) as node:
        node.node.destroy_publisher(node.images)
        node.node.destroy_publisher(node.infos)
        node.listen("tracks", "tracked_planes")
        arguments = [data / "bags/living_room", "--passes=0", "--start-offset=9", "--rate=0.7", "--ros-args", "-r"]
        with subprocess.Popen(["bag_player", *arguments, f"__ns:={node.node.get_namespace()}"]) as player:
            try:
                tracks = node.received["tracks"]

                def jumps():
                    return [
                        i for i in range(1, len(tracks)) if tracks[i].header.stamp.sec < tracks[i - 1].header.stamp.sec
                    ]

                assert node.spin_until(lambda: jumps() and tracks[-1].cuboids)
                report = subprocess.run(["scene-parsing", "doctor", "--seconds", "3"], capture_output=True, text=True)
            finally:
                player.send_signal(signal.SIGINT)
    before, after = tracks[jumps()[0] - 1], tracks[jumps()[0]]
    assert (before.header.frame_id, bool(before.cuboids), after.cuboids) == ("odom", True, [])
    assert {c.id for c in before.cuboids}.isdisjoint(c.id for c in tracks[-1].cuboids)
    assert all(cuboid.rotation[2, 2] == pytest.approx(1) for cuboid in cuboids_of(before))
    assert {"floor", "wall"} <= {plane.label for message in node.received["tracked_planes"] for plane in message.planes}
    assert report.returncode == 0, report.stdout + report.stderr
    assert all(
        words in report.stdout for words in ("/image/compressed", "Depth covers", "tracked", "scene_parser says")
    )


def test_static_tf_from_before_the_offset_is_used_beside_500_hz_of_odometry(tmp_path):
    frame = sample_frames()[1]
    rows = [
        (1, "/tf_static", tf("base_footprint", "camera", 0, (0, 0, 1.4), LEVEL)),
        (1, "/c/camera_info", info(frame.camera)),
    ]
    rows += [(seconds + 0.05, "/tf", tf("odom", "base_footprint", seconds)) for seconds in np.arange(4, 8, 0.002)]
    rows += [(seconds, "/c/image", image(frame.image, seconds=seconds)) for seconds in np.arange(5, 7.5, 1 / 30)]
    bag = write_bag(tmp_path / "a.bag", sorted(rows, key=lambda row: row[0]), "ros1")
    with running_node(["device:=cpu"]) as node:
        node.listen("tracks")
        node.parse(frame)
        node.node.destroy_publisher(node.images)
        node.node.destroy_publisher(node.infos)
        place = ["--ros-args", "-r", f"__ns:={node.node.get_namespace()}"]
        with subprocess.Popen(["bag_player", bag, "--start-offset=3", *place]) as player:
            assert node.spin_until(lambda: node.received["tracks"], 60)
            assert node.refine(use_latest=True).success
        assert node.spin_until(
            lambda: (
                node.received["tracks"][-1].header.stamp.nanosec > 4e8
                and node.received["tracks"][-1].header.stamp.sec == 7
            ),
            20,
        )
    assert (player.returncode, node.received["tracks"][-1].scale_source) == (0, "mount")
