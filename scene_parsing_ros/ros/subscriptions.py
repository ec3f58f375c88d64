"""Subscriptions that take their transport and QoS from the publishers."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage

POLL_SECONDS = 0.25


class MatchingSubscription:
    """Reliable and latched where every publisher is. With a `transport`, compressed images serve if raw ones lack.

    A reliable subscriber hears nothing from a best-effort camera, and a best-effort one loses most large images.
    """

    def __init__(
        self, node: Node, kind: Any, topic: str, callback: Callable[[Any], None], transport: str = "", queue: int = 1
    ) -> None:
        self._node, self._callback, self._queue = node, callback, queue
        self.name: str = node.resolve_topic_name(topic)
        self._choices = [(self.name, kind)]
        if transport:
            compressed = node.resolve_topic_name(f"{topic}/{transport}")
            self._choices += [(name, CompressedImage) for name in (self.name, f"{self.name}/{transport}", compressed)]
        self._current: object = None
        self._subscription: Any = None
        self._subscribe(self.name, kind, reliable=True, latched=False)
        node.create_timer(POLL_SECONDS, self._match)

    def _match(self) -> None:
        for name, kind in self._choices:
            publishers = self._node.get_publishers_info_by_topic(name)
            if offers := [info.qos_profile for info in publishers if info.topic_type.endswith(f"/{kind.__name__}")]:
                reliable = all(qos.reliability == ReliabilityPolicy.RELIABLE for qos in offers)
                latched = all(qos.durability == DurabilityPolicy.TRANSIENT_LOCAL for qos in offers)
                return self._subscribe(name, kind, reliable=reliable, latched=latched)

    def _subscribe(self, name: str, kind: Any, *, reliable: bool, latched: bool) -> None:
        if self._current == (name, kind, reliable, latched):
            return
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
        qos = QoSProfile(
            depth=self._queue,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
        )
        self._subscription = self._node.create_subscription(kind, name, self._callback, qos)
        self._current = (name, kind, reliable, latched)
