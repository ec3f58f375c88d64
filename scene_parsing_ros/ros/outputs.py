"""The node's publishers. A message is made only if someone listens for it."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos_overriding_options import QoSOverridingOptions
from std_msgs.msg import Header

from scene_parsing_ros.geometry import Frame, Scene
from scene_parsing_ros.messaging.topics import TYPE_OF_TOPIC, Topics
from scene_parsing_ros.ros.messages import KIT
from scene_parsing_ros.tracking.tracker import Tracker

QUEUE = 5
KINDS = {name: getattr(KIT, kind) for name, kind in TYPE_OF_TOPIC.items()}


class Outputs:
    def __init__(self, node: Node) -> None:
        options = QoSOverridingOptions.with_default_policies()
        self._publishers = {
            name: node.create_publisher(kind, f"~/{name}", QUEUE, qos_overriding_options=options)
            for name, kind in KINDS.items()
        }
        self._topics = Topics(KIT)

    def publish(
        self,
        header: Header,
        frame: Frame,
        scene: Scene,
        tracker: Tracker,
        fixed_frame: str,
        is_solid: Callable[[str], bool],
    ) -> None:
        for name, make in self._topics.offers(header, frame, scene, tracker, fixed_frame, is_solid):
            self._offer(name, make)

    def erase_markers(self) -> None:
        self._offer("markers", self._topics.paint.erase)

    def _offer(self, name: str, make: Callable[[], Any]) -> None:
        if self._publishers[name].get_subscription_count():
            self._publishers[name].publish(make())
