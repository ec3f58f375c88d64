"""Starts the installed node as its own process and plays a camera to it. The demo, tests and benchmarks share it."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

import scene_parsing_ros.srv as srv
from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Frame
from scene_parsing_ros.messaging.messages import camera_messages
from scene_parsing_ros.ros.messages import KIT
from scene_parsing_ros.ros.outputs import KINDS

OUTPUTS = ("cuboids", "planes", "markers")
PATIENCE_SECONDS = 120.0
RESEND_SECONDS = 3.0


class Driver:
    """`received` holds each output's messages, oldest first."""

    def __init__(self, process: subprocess.Popen[bytes], node: Node, qos: QoSProfile | int) -> None:
        self.process, self.node = process, node
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(self.node)
        self.images = self.node.create_publisher(Image, "image", qos)
        self.infos = self.node.create_publisher(CameraInfo, "camera_info", qos)
        self._clients: dict[str, Any] = {}
        self.received: dict[str, list[Any]] = {}
        self.statuses: list[DiagnosticStatus] = []
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._keep_status, 10)
        self.listen(*OUTPUTS)

    def listen(self, *names: str) -> None:
        """Subscribe to outputs, and wait for their publishers."""
        for name in set(names) - self.received.keys():
            self.received[name] = []
            self.node.create_subscription(KINDS[name], f"scene_parser/{name}", self.received[name].append, 100)
        topics = [self.node.resolve_topic_name(f"scene_parser/{name}") for name in names]
        self.spin_until(lambda: all(map(self.node.count_publishers, topics)))

    def _keep_status(self, message: DiagnosticArray) -> None:
        self.statuses += [
            status for status in message.status if f"/{status.name}".startswith(self.node.get_namespace())
        ]

    def spin_until(self, done: Callable[[], object], seconds: float = PATIENCE_SECONDS) -> bool:
        deadline = time.monotonic() + seconds
        while not done() and time.monotonic() < deadline:
            if self.process.poll() is not None:
                raise SceneParsingError(f"The node exited with status {self.process.returncode}. See its output.")
            self._executor.spin_once(timeout_sec=0.05)
        return bool(done())

    def header(self) -> Header:
        return Header(stamp=self.node.get_clock().now().to_msg(), frame_id="camera_optical_frame")

    def send(self, image: Image, info: CameraInfo) -> None:
        self.infos.publish(info)
        self.images.publish(image)

    def answers(self, header: Header) -> dict[str, Any]:
        """The outputs so far for the image with this header."""
        return {
            name: message
            for name, messages in self.received.items()
            for message in messages
            if any(
                part.header.stamp == header.stamp for part in (message.markers[:1] if name == "markers" else [message])
            )
        }

    def call(self, service: str, kind: Any, **fields: Any) -> Any:
        """The response of one of the node's services to a request with these fields."""
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, f"scene_parser/{service}")
        self.spin_until(self._clients[service].service_is_ready)
        future = self._clients[service].call_async(kind.Request(**fields))
        if not self.spin_until(future.done):
            raise SceneParsingError(f"The {service} service does not answer. See the node's output.")
        return future.result()

    def refine(self, **fields: Any) -> Any:
        return self.call("refine", srv.RefineScene, **fields)

    def parse(self, frame: Frame) -> dict[str, Any]:
        """All outputs for one frame. It is sent again while discovery is still under way."""
        header = self.header()
        messages = camera_messages(KIT, header, frame)
        for _ in range(round(PATIENCE_SECONDS / RESEND_SECONDS)):
            self.send(*messages)
            if self.spin_until(lambda: self.answers(header).keys() >= set(OUTPUTS), RESEND_SECONDS):
                return self.answers(header)
        raise SceneParsingError("The node does not answer. Check that DDS may use the loopback interface.")


@contextmanager
def running_node(
    parameters: Sequence[str] = (),
    *,
    qos: QoSProfile | int = 1,
    log: IO[bytes] | None = None,
) -> Iterator[Driver]:
    """The node and its driver, alone on this machine's loopback. `parameters` are as `name:=value`.

    `{namespace}` in one stands for the node's own.
    """
    os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_DOMAIN_ID=str(1 + os.getpid() % 100))
    if os.environ.get("ROS_DISTRO") == "humble":  # which has no discovery range
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    namespace = f"/run_{os.getpid()}_{time.monotonic_ns()}"
    parameters = [pair.replace("{namespace}", namespace) for pair in parameters]
    arguments = ["--ros-args", "-r", f"__ns:={namespace}", *(word for pair in parameters for word in ("-p", pair))]
    context = rclpy.Context()
    context.init()
    node = rclpy.create_node("camera", namespace=namespace, context=context)
    with subprocess.Popen(["scene_parser", *arguments], stdout=log, stderr=log) as process:
        try:
            driver = Driver(process, node, qos)
            driver.spin_until(lambda: driver.statuses)
            yield driver
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(RESEND_SECONDS * 5)
            finally:
                process.kill()
                node.destroy_node()
                context.try_shutdown()
