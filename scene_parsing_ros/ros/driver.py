"""Starts the installed node as its own process and plays a camera to it. The demo, tests and benchmarks share it."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

import scene_parsing_ros.msg as msg
import scene_parsing_ros.srv as srv
from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Frame
from scene_parsing_ros.ros.messages import camera_messages

OUTPUTS = {"cuboids": msg.CuboidArray, "planes": msg.PlaneArray, "markers": MarkerArray}
PATIENCE_SECONDS = 120.0
RESEND_SECONDS = 3.0


class Driver:
    """`received` holds each output's messages, oldest first."""

    def __init__(self, process: subprocess.Popen[bytes], context: Any, namespace: str, qos: QoSProfile | int) -> None:
        self.process = process
        self.node = rclpy.create_node("camera", namespace=namespace, context=context)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        self.images = self.node.create_publisher(Image, "image", qos)
        self.infos = self.node.create_publisher(CameraInfo, "camera_info", qos)
        self._refine = self.node.create_client(srv.RefineScene, "scene_parser/refine")
        self.received: dict[str, list[Any]] = {name: [] for name in OUTPUTS}
        for name, kind in OUTPUTS.items():
            self.node.create_subscription(kind, f"scene_parser/{name}", self.received[name].append, 100)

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
            if (message.markers[0] if name == "markers" else message).header == header
        }

    def refine(self, **fields: Any) -> Any:
        """The service's response to a request with these fields."""
        self.spin_until(self._refine.service_is_ready)
        future = self._refine.call_async(srv.RefineScene.Request(**fields))
        if not self.spin_until(future.done):
            raise SceneParsingError("The refine service does not answer. See the node's output.")
        return future.result()

    def parse(self, frame: Frame) -> dict[str, Any]:
        """All outputs for one frame. It is sent again while discovery is still under way."""
        header = self.header()
        messages = camera_messages(header, frame)
        for _ in range(round(PATIENCE_SECONDS / RESEND_SECONDS)):
            self.send(*messages)
            if self.spin_until(lambda: len(self.answers(header)) == len(OUTPUTS), RESEND_SECONDS):
                return self.answers(header)
        raise SceneParsingError("The node does not answer. Check that DDS may use the loopback interface.")


@contextmanager
def running_node(
    parameters: Sequence[str] = (), *, qos: QoSProfile | int = 1, log: IO[bytes] | None = None
) -> Iterator[Driver]:
    """The node and its driver, alone on this machine's loopback. `parameters` are as `name:=value`."""
    os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_DOMAIN_ID=str(1 + os.getpid() % 100))
    if os.environ.get("ROS_DISTRO") == "humble":  # which has no discovery range
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    namespace = f"/run_{os.getpid()}_{time.monotonic_ns()}"
    arguments = ["--ros-args", "-r", f"__ns:={namespace}", *(word for pair in parameters for word in ("-p", pair))]
    context = rclpy.Context()
    context.init()
    with subprocess.Popen(["scene_parser", *arguments], stdout=log, stderr=log) as process:
        try:
            driver = Driver(process, context, namespace, qos)
            driver.spin_until(driver.images.get_subscription_count)
            yield driver
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(RESEND_SECONDS * 5)
            finally:
                process.kill()
                context.try_shutdown()
