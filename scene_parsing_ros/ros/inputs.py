"""The node's subscriptions, feeding one pairing."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage

from scene_parsing_ros.geometry import Frame
from scene_parsing_ros.io.calibration import Lens
from scene_parsing_ros.io.calibration_files import read_calibration
from scene_parsing_ros.io.pairing import WAIT_NS, Pairing, Role
from scene_parsing_ros.ros.subscriptions import MatchingSubscription
from scene_parsing_ros.settings import Settings

TF_QUEUE = 100
DEPTH_QUEUE = 4


class Inputs:
    def __init__(self, node: Node, settings: Settings, on_image: Callable[[Any], None]) -> None:
        self._pairing = Pairing(
            settings, Lens(read_calibration(settings.calibration) if settings.calibration else None)
        )
        self._arrived = threading.Condition()
        self.image_topic = MatchingSubscription(node, Image, "image", on_image, "compressed").name
        MatchingSubscription(node, CameraInfo, "camera_info", partial(self._add, "camera_info"))
        if settings.depth:
            MatchingSubscription(node, Image, "depth", partial(self._add, "depth"), "compressedDepth", DEPTH_QUEUE)
            MatchingSubscription(node, CameraInfo, "depth_camera_info", partial(self._add, "depth_camera_info"))
        if settings.depth or settings.pose:
            latched = QoSProfile(depth=TF_QUEUE, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            node.create_subscription(TFMessage, "/tf_static", partial(self._add, "tf_static"), latched)
            MatchingSubscription(node, TFMessage, "/tf", partial(self._add, "tf"), queue=TF_QUEUE)

    def _add(self, role: Role, message: Any) -> None:
        with self._arrived:
            self._pairing.add(role, message)
            self._arrived.notify()

    def frame(self, image: Any) -> tuple[Frame, list[str]]:
        """Waits a bounded time for late depth and TF, so it must not be called on the executor."""
        with self._arrived:
            self._arrived.wait_for(lambda: self._pairing.is_complete(image), WAIT_NS / 1e9)
        return self._pairing.frame(image)
