"""`bag_player`: one camera of a ROS 1 or ROS 2 bag, played on the topics that `scene_parser` listens to."""

import itertools
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import rclpy
import typer
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import deserialize_message
from rclpy.time import Time
from rclpy.utilities import remove_ros_args
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from tf2_msgs.msg import TFMessage

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.io.bag_topics import camera_topics
from scene_parsing_ros.io.pairing import is_rectified
from scene_parsing_ros.io.recording import Recording, open_recording
from scene_parsing_ros.io.salvage import Record

KINDS = {kind.__name__: kind for kind in (Image, CompressedImage, CameraInfo, TFMessage)}
QUEUE = 100
IMAGE_QUEUE = 5
SETTLING_SECONDS = 1.0  # a listener's side of a match lags ours


class Player:
    def __init__(self, node: Node, recording: Recording, topic: str | None) -> None:
        self._node, self._recording = node, recording
        self._image, roles = camera_topics(recording.types, topic)
        self._roles: dict[str, str] = {self._image: "image", **roles}
        self._publishers = {name: self._publisher(name, role) for name, role in self._roles.items()}
        self._clock = node.create_publisher(Clock, "/clock", 1)
        described = {"image": "camera_info", "depth": "depth_camera_info"}
        self._rectified = {described.get(role) for name, role in self._roles.items() if is_rectified(name)}

    def _publisher(self, topic: str, role: str) -> Any:
        kind = KINDS[self._recording.types[topic].rpartition("/")[2]]
        if kind is CompressedImage:
            role += "/compressed" if role == "image" else "/compressedDepth"
        durability = DurabilityPolicy.TRANSIENT_LOCAL if role == "tf_static" else DurabilityPolicy.VOLATILE
        qos = QoSProfile(depth=QUEUE if kind is TFMessage else IMAGE_QUEUE, durability=durability)
        return self._node.create_publisher(kind, f"/{role}" if kind is TFMessage else role, qos)

    def wait_for_listener(self) -> None:
        """So that no image is lost while the node loads."""
        self._node.get_logger().info(f"Playing {self._image} once {self._publishers[self._image].topic_name} is heard")
        while not self._publishers[self._image].get_subscription_count():
            time.sleep(0.05)
        time.sleep(SETTLING_SECONDS)

    def play(self, rate: float, offset_seconds: float) -> None:
        """Static TF and calibrations from before the offset are published too."""
        start_ns = started = None
        for record in self._recording.records(self._roles):
            start_ns = record.time_ns + round(offset_seconds * 1e9) if start_ns is None else start_ns
            if record.time_ns >= start_ns:
                started = started or time.monotonic()
                time.sleep(max(started + (record.time_ns - start_ns) / 1e9 / rate - time.monotonic(), 0))
                self._clock.publish(Clock(clock=Time(nanoseconds=record.time_ns).to_msg()))
                self._publish(record)
            elif self._roles[record.topic] in ("tf_static", "camera_info", "depth_camera_info"):
                self._publish(record)
        if started is None:
            raise SceneParsingError(f"The bag ends before the offset of {offset_seconds:g} s. Give a smaller one.")

    def _publish(self, record: Record) -> None:
        try:
            message: Any = self._recording.as_cdr(record)
        except SceneParsingError as error:
            self._node.get_logger().warning(str(error), throttle_duration_sec=5.0)
            return
        if self._roles[record.topic] in self._rectified:  # the new topic's name no longer says so, and a zero K does
            info = deserialize_message(message, CameraInfo)
            info.k = info.k * (not info.p[0])
            message = info
        self._publishers[record.topic].publish(message)


def play(
    bag: Path,
    topic: Annotated[str, typer.Option(help="The image topic, if the bag has several cameras.")] = "",
    rate: Annotated[float, typer.Option(min=0.001, help="Times the recorded speed.")] = 1.0,
    start_offset: Annotated[float, typer.Option(min=0, help="Seconds to skip.")] = 0.0,
    passes: Annotated[int, typer.Option(min=0, help="How often to play it; 0 for ever.")] = 1,
) -> None:
    """Play a bag's camera, depth and TF, with /clock."""
    with suppress(KeyboardInterrupt), open_recording(bag) as recording:
        player = Player(rclpy.create_node("bag_player"), recording, topic or None)
        player.wait_for_listener()
        for _ in range(passes) if passes else itertools.count():
            player.play(rate, start_offset)
        time.sleep(SETTLING_SECONDS)
        if recording.damage:
            raise SceneParsingError(f"Only a part was played: {recording.damage[0]}.")


def _interrupt_once(*_: object) -> None:
    """A terminal and `ros2 launch` each send a signal."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> None:
    signal.signal(signal.SIGINT, _interrupt_once)
    rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command()(play)
    try:
        app(remove_ros_args()[1:], prog_name="bag_player")
    except SceneParsingError as error:
        sys.exit(f"error: {error}")
    finally:
        rclpy.try_shutdown()
