"""Subscriptions that take their QoS from the publishers."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

POLL_SECONDS = 0.25


class MatchingSubscription:
    """Reliable and latched where every publisher is.

    A reliable subscriber hears nothing from a best-effort camera, and a best-effort one loses most large images.
    """

    def __init__(self, node: Node, kind: Any, topic: str, callback: Callable[[Any], None]) -> None:
        self._node, self._kind, self._topic, self._callback = node, kind, topic, callback
        self._policies: tuple[bool, bool] | None = None
        self._subscription: Any = None
        self.name: str = node.resolve_topic_name(topic)
        self._subscribe(reliable=True, latched=False)
        node.create_timer(POLL_SECONDS, self._match)

    def _match(self) -> None:
        if offers := [info.qos_profile for info in self._node.get_publishers_info_by_topic(self.name)]:
            self._subscribe(
                reliable=all(qos.reliability == ReliabilityPolicy.RELIABLE for qos in offers),
                latched=all(qos.durability == DurabilityPolicy.TRANSIENT_LOCAL for qos in offers),
            )

    def _subscribe(self, *, reliable: bool, latched: bool) -> None:
        if self._policies == (reliable, latched):
            return
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
        qos = QoSProfile(
            depth=1,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
        )
        self._subscription = self._node.create_subscription(self._kind, self._topic, self._callback, qos)
        self._policies = (reliable, latched)
