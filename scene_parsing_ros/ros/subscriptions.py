"""Subscriptions that take their transport and QoS from the publishers, and are read when the parser is ready."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CompressedImage

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.ros.parameters import Reliability


@dataclass(frozen=True)
class Packet:
    """A message as it arrived. `number` counts its publisher's messages; Humble does not give it."""

    topic: str
    kind: Any
    data: bytes
    number: int | None = None

    def unpack(self) -> Any:
        try:
            return deserialize_message(self.data, self.kind)
        except Exception as error:  # rclpy's own type is private
            raise SceneParsingError(f"A message on {self.topic} is corrupt. Check what publishes it.") from error


class _NeverExecuted(ReentrantCallbackGroup):
    """Messages stay in the middleware's queue. rclpy's executor would take each one under the parser's GIL."""

    def can_execute(self, entity: Any) -> bool:
        return False


class MatchingSubscription:
    """Reliable and latched where every publisher is. With a `transport`, compressed images serve if raw ones lack.

    A reliable subscriber hears nothing from a best-effort camera, and a best-effort one loses most large images.
    """

    def __init__(self, node: Node, kind: Any, topic: str, transport: str = "", queue: int = 1) -> None:
        self._node, self._queue, self._lock = node, queue, threading.Lock()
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
        self.subscribe(self.name, kind, reliable=self.reliable, latched=latched)

    def take(self) -> Iterator[Packet]:
        """The queued messages, oldest first. Any thread may call it."""
        for _ in range(self._queue):
            with self._lock:
                subscription = self._subscription
                taken = subscription and subscription.handle.take_message(subscription.msg_type, True)
            if not taken:
                return
            yield Packet(self.name, subscription.msg_type, taken[0], taken[1].get("publication_sequence_number"))

    def close(self) -> None:
        with self._lock:
            if self._subscription is not None:
                self._node.destroy_subscription(self._subscription)
            self._subscription = self._current = None

    def subscribe(self, name: str, kind: Any, *, reliable: bool, latched: bool) -> None:
        if self._current == (name, kind, reliable, latched):
            return
        self.close()
        qos = QoSProfile(
            depth=self._queue,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
        )
        self._subscription = self._node.create_subscription(
            kind, name, lambda data: None, qos, callback_group=_NeverExecuted(), raw=True
        )
        self._current = (name, kind, reliable, latched)
