"""`doctor`'s look at the running ROS graph."""

import os
import time
from collections.abc import Callable, Iterator
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from scene_parsing_ros.checkup.findings import Finding, frame_findings
from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.io.bag_topics import IMAGE_TYPES, camera_topics
from scene_parsing_ros.io.calibration import Lens
from scene_parsing_ros.ros.health import published_topics, why_no_images
from scene_parsing_ros.ros.inputs import Inputs
from scene_parsing_ros.ros.parameters import NodeSettings
from scene_parsing_ros.ros.subscriptions import Packet
from scene_parsing_ros.settings import Settings

SETTLED_IMAGES = 5  # by then depth and TF are flowing too


def check_graph(settings: Settings, lens: Lens, topic: str | None, seconds: float) -> Iterator[Finding]:
    """Listens for `seconds` to find the topics, and at most as long again for images."""
    context = rclpy.Context()
    context.init(args=[])
    node, executor = rclpy.create_node("scene_parsing_doctor", context=context), SingleThreadedExecutor(context=context)
    executor.add_node(node)
    statuses: dict[str, Any] = {}
    node.create_subscription(
        DiagnosticArray, "/diagnostics", lambda m: statuses.update({s.name: s for s in m.status}), 50
    )

    def spin_until(done: Callable[[], object]) -> None:
        deadline = time.monotonic() + seconds
        while not done() and time.monotonic() < deadline:
            executor.spin_once(timeout_sec=0.05)

    try:
        spin_until(lambda: False)
        yield from _camera_findings(node, NodeSettings(**settings.model_dump()), lens, topic, spin_until)
        for name, status in sorted(statuses.items()):
            if name.endswith(": parsing"):
                level = {DiagnosticStatus.OK: "ok", DiagnosticStatus.WARN: "note"}.get(status.level, "fix")
                yield Finding(level, f"/{name.removesuffix(': parsing')} says: {status.message}")
    finally:
        context.try_shutdown()


def _camera_findings(
    node: Node,
    settings: NodeSettings,
    lens: Lens,
    topic: str | None,
    spin_until: Callable[[Callable[[], object]], None],
) -> Iterator[Finding]:
    types = {name: kind for name, kind in published_topics(node).items() if not name.endswith("/overlay")}
    if topic is None and not set(types.values()) & set(IMAGE_TYPES):
        where = ", ".join(
            f"{key} {os.environ.get(key, 'unset')}" for key in ("ROS_DOMAIN_ID", "ROS_AUTOMATIC_DISCOVERY_RANGE")
        )
        yield Finding("note", f"No camera is publishing ({where}). Start it, or give a bag.")
        return
    image, roles = camera_topics(types, topic, "graph")
    topics = {"image": image} | {role: name for name, role in roles.items() if "tf" not in role}
    yield Finding("ok", "Launch with: " + " ".join(f"{role}:={name}" for role, name in topics.items()))
    packets: list[Packet] = []
    inputs = Inputs(node, lambda: settings, lens, topics=topics)

    def has_settled() -> bool:
        packets.extend(filter(None, [inputs.newest_image()]))
        return len(packets) >= SETTLED_IMAGES

    spin_until(has_settled)
    if not packets:
        raise SceneParsingError(why_no_images(node, inputs))
    if not inputs.image.reliable:
        yield Finding("note", f"{image} is best effort. If images go missing, see config/fastdds_large_images.xml.")
    yield from frame_findings(*inputs.frame(packets[-1].unpack(), settings), settings)
