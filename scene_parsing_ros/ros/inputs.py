"""A camera's subscriptions, feeding one pairing."""

import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Frame
from scene_parsing_ros.io.calibration import Lens
from scene_parsing_ros.io.camera_axes import UpEstimator, assume_upright
from scene_parsing_ros.io.pairing import WAIT_NS, Pairing, Role
from scene_parsing_ros.ros.parameters import NodeSettings
from scene_parsing_ros.ros.subscriptions import MatchingSubscription, Packet

TF_QUEUE = 100
DEPTH_QUEUE = 4
POLL_SECONDS = 0.25


def steady_timer(node: Node, seconds: float, callback: Callable[[], None]) -> Any:
    """It also runs when simulated time stands still."""
    return node.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


class Inputs:
    """`topics` renames `image`, `camera_info`, `depth` and `depth_camera_info`. `corrupt` counts all but images."""

    def __init__(
        self,
        node: Node,
        settings: Callable[[], NodeSettings],
        lens: Lens,
        on_image: Callable[[Packet], None],
        estimate_up: UpEstimator = assume_upright,
        topics: Mapping[str, str] | None = None,
    ) -> None:
        def subscription(role: Role, kind: Any, transport: str = "", queue: int = 1) -> MatchingSubscription:
            return MatchingSubscription(node, kind, names.get(role, role), partial(self._add, role), transport, queue)

        names = {"tf": "/tf", **(topics or {})}
        self._node, self._settings, self._arrived = node, settings, threading.Condition()
        self.corrupt = 0
        self.image = MatchingSubscription(node, Image, names.get("image", "image"), on_image, "compressed")
        self.info = subscription("camera_info", CameraInfo)
        self._depth = subscription("depth", Image, "compressedDepth", DEPTH_QUEUE)
        self._depth_info = subscription("depth_camera_info", CameraInfo)
        self._tf = subscription("tf", TFMessage, queue=TF_QUEUE)
        self._pairing = Pairing(settings(), lens, topics=(self.image.name, self._depth.name), estimate_up=estimate_up)
        self._static = node.create_subscription(
            TFMessage,
            "/tf_static",
            lambda data: self._add("tf_static", Packet("/tf_static", TFMessage, data)),
            QoSProfile(depth=TF_QUEUE, durability=DurabilityPolicy.TRANSIENT_LOCAL),
            raw=True,
        )
        self._match()
        self._timer = steady_timer(node, POLL_SECONDS, self._match)

    @property
    def calibrated(self) -> bool:
        return self._pairing.calibrated

    def is_complete(self, image: Any) -> bool:
        return self._pairing.is_complete(image)

    def frame(self, image: Any, settings: NodeSettings) -> tuple[Frame, list[str]]:
        """Waits a bounded time for late depth and TF, so it must not be called on the executor."""
        self._pairing.settings = settings
        with self._arrived:
            self._arrived.wait_for(lambda: self.is_complete(image), WAIT_NS / 1e9)
        return self._pairing.frame(image)

    def close(self) -> None:
        self._node.destroy_timer(self._timer)
        self._node.destroy_subscription(self._static)
        for subscription in (self.image, self.info, self._depth, self._depth_info, self._tf):
            subscription.close()

    def _match(self) -> None:
        settings = self._settings()
        self._tf.match()
        for subscription in (self.info, self._depth_info, self._depth, self.image):
            if settings.depth or subscription in (self.info, self.image):
                subscription.match(settings.reliability)
            else:
                subscription.close()

    def _add(self, role: Role, packet: Packet) -> None:
        try:
            message = packet.unpack()
        except SceneParsingError:
            self.corrupt += 1
            return
        with self._arrived:
            self._pairing.add(role, message)
            self._arrived.notify()
