"""Subscriptions that take their transport and QoS from the publishers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CompressedImage

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.ros.parameters import Reliability


@dataclass(frozen=True)
class Packet:
    """A message as it arrived. Dropped images are never unpacked, and a corrupt one cannot stop the executor."""

    topic: str
    kind: Any
    data: bytes

    def unpack(self) -> Any:
        try:
            return deserialize_message(self.data, self.kind)
        except Exception as error:  # rclpy's own type is private
            raise SceneParsingError(f"A message on {self.topic} is corrupt. Check what publishes it.") from error


class MatchingSubscription:
    """Reliable and latched where every publisher is. With a `transport`, compressed images serve if raw ones lack.

    A reliable subscriber hears nothing from a best-effort camera, and a best-effort one loses most large images.
    """

    def __init__(
        self, node: Node, kind: Any, topic: str, callback: Callable[[Packet], None], transport: str = "", queue: int = 1
    ) -> None:
        self._node, self._callback, self._queue = node, callback, queue
        self.name: str = node.resolve_topic_name(topic)
        self._choices = [(self.name, kind)]
        if transport:
            compressed = node.resolve_topic_name(f"{topic}/{transport}")
            self._choices += [(name, CompressedImage) for name in (self.name, f"{self.name}/{transport}", compressed)]
        self.published = self.publishers_reliable = self.reliable = False
        self._current: object = None
        self._subscription: Any = None

    def match(self, reliability: Reliability = "auto") -> None:
        """Subscribe, or subscribe anew if the publishers have changed."""
        for name, kind in self._choices:
            publishers = self._node.get_publishers_info_by_topic(name)
            if offers := [info.qos_profile for info in publishers if info.topic_type.endswith(f"/{kind.__name__}")]:
                break
        self.published = bool(offers)
        if not offers and self._subscription is not None:
            return
        self.name, kind = (name, kind) if offers else self._choices[0]
        self.publishers_reliable = all(qos.reliability == ReliabilityPolicy.RELIABLE for qos in offers)
        self.reliable = self.publishers_reliable if reliability == "auto" else reliability == "reliable"
        latched = bool(offers) and all(qos.durability == DurabilityPolicy.TRANSIENT_LOCAL for qos in offers)
        if self._current != (self.name, kind, self.reliable, latched):
            self._subscribe(self.name, kind, latched)

    def close(self) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
        self._subscription = self._current = None

    def _subscribe(self, name: str, kind: Any, latched: bool) -> None:
        self.close()
        qos = QoSProfile(
            depth=self._queue,
            reliability=ReliabilityPolicy.RELIABLE if self.reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
        )
        self._subscription = self._node.create_subscription(
            kind, name, lambda data: self._callback(Packet(name, kind, data)), qos, raw=True
        )
        self._current = (name, kind, self.reliable, latched)
