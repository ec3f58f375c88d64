"""A camera's subscriptions, feeding one pairing."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Frame
from scene_parsing_ros.io.calibration import Lens
from scene_parsing_ros.io.camera_axes import UpEstimator, assume_upright
from scene_parsing_ros.io.pairing import WAIT_NS, Pairing, Role
from scene_parsing_ros.ros.parameters import NodeSettings
from scene_parsing_ros.ros.subscriptions import MatchingSubscription, Packet

TF_QUEUE = 400
DEPTH_QUEUE = 8
MATCH_SECONDS = 0.5
POLL_SECONDS = 0.003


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
        estimate_up: UpEstimator = assume_upright,
        topics: Mapping[str, str] | None = None,
    ) -> None:
        def subscription(role: str, kind: Any, transport: str = "", queue: int = 1) -> MatchingSubscription:
            return MatchingSubscription(node, kind, (topics or {}).get(role, role), transport, queue)

        self._node, self._settings = node, settings
        self.corrupt = 0
        self.image = subscription("image", Image, "compressed")
        self.info = subscription("camera_info", CameraInfo)
        self._others: dict[Role, MatchingSubscription] = {
            "camera_info": self.info,
            "depth_camera_info": subscription("depth_camera_info", CameraInfo),
            "depth": subscription("depth", Image, "compressedDepth", DEPTH_QUEUE),
            "tf_static": subscription("/tf_static", TFMessage, queue=TF_QUEUE),
            "tf": subscription("/tf", TFMessage, queue=TF_QUEUE),
        }
        names = self.image.name, self._others["depth"].name
        self._pairing = Pairing(settings(), lens, topics=names, estimate_up=estimate_up)
        self._others["tf_static"].subscribe("/tf_static", TFMessage, reliable=True, latched=True)
        self._match()
        self._timer = steady_timer(node, MATCH_SECONDS, self._match)

    @property
    def calibrated(self) -> bool:
        return self._pairing.calibrated

    def newest_image(self) -> Packet | None:
        """Since the last call. All else that has arrived is taken in first, so that the image is as new as can be."""
        self._take_others()
        return next(self.image.take(), None)

    def frame(self, image: Any, settings: NodeSettings) -> tuple[Frame, list[str]]:
        """Waits a bounded time for late depth and TF, so it must not be called on the executor."""
        self._pairing.settings, deadline = settings, time.monotonic() + WAIT_NS / 1e9
        self._take_others()
        while not self._pairing.is_complete(image) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
            self._take_others()
        return self._pairing.frame(image)

    def close(self) -> None:
        self._node.destroy_timer(self._timer)
        for subscription in (self.image, *self._others.values()):
            subscription.close()

    def _match(self) -> None:
        settings = self._settings()
        self._others["tf"].match()
        self.info.match(settings.reliability)
        for subscription in (self._others["depth_camera_info"], self._others["depth"]):
            if settings.depth:
                subscription.match(settings.reliability)
            else:
                subscription.close()
        self.image.match(settings.reliability)

    def _take_others(self) -> None:
        for role, subscription in self._others.items():
            for packet in subscription.take():
                try:
                    self._pairing.add(role, packet.unpack())
                except SceneParsingError:
                    self.corrupt += 1
