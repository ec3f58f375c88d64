"""How the node is doing, in figures and in plain words."""

import math
import time
from collections import deque
from dataclasses import dataclass, field
from statistics import median

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from rclpy.node import Node

from scene_parsing_ros.io.bag_topics import IMAGE_TYPES
from scene_parsing_ros.ros.inputs import Inputs
from scene_parsing_ros.ros.subscriptions import Packet

SILENCE_SECONDS = 3.0
WINDOW_SECONDS = 5.0
MAX_BELIEVABLE_AGE = 60.0  # seconds; an older stamp is from another clock


@dataclass(frozen=True)
class Timing:
    """Of one frame, in seconds: when it was done, by the steady clock; its parse; and from its stamp to its output."""

    done: float
    parse: float
    age: float


@dataclass
class Health:
    """The parser's thread writes it. `received` includes the images that were dropped for newer ones."""

    device: str
    received: int = 0
    idle_since: float = math.inf
    last_number: int | None = None
    dropped: int = 0
    parsed: int = 0
    skipped: int = 0
    fault: str = ""
    notes: list[str] = field(default_factory=list)
    scale_source: str = "none"
    tracking: bool = False
    timings: deque[Timing] = field(default_factory=lambda: deque(maxlen=200))

    def count(self, image: Packet) -> None:
        """A gap in the publisher's numbers is the images that this one displaced."""
        gap = max(image.number - self.last_number - 1, 0) if image.number and self.last_number else 0
        self.received, self.dropped = self.received + 1 + gap, self.dropped + gap
        self.last_number, self.idle_since = image.number, math.inf

    def status(self, node: Node, inputs: Inputs) -> DiagnosticStatus:
        now = time.monotonic()
        recent = [timing for timing in self.timings.copy() if now - timing.done < WINDOW_SECONDS]
        rate = (len(recent) - 1) / (recent[-1].done - recent[0].done) if recent[1:] else 0
        age = median(timing.age for timing in recent) if recent else None
        values = {
            "rate (Hz)": f"{rate:.1f}",
            "latency (ms)": "unknown" if age is None or abs(age) > MAX_BELIEVABLE_AGE else f"{1000 * age:.0f}",
            "parse time (ms)": f"{1000 * median(timing.parse for timing in recent):.0f}" if recent else "unknown",
            "images received": self.received,
            "images parsed": self.parsed,
            "images dropped for newer ones": "unknown" if self.received and not self.last_number else self.dropped,
            "images skipped as corrupt or unusable": self.skipped,
            "other corrupt messages": inputs.corrupt,
            "device": self.device,
            "scale source": self.scale_source,
            "tracking": "yes" if self.tracking else "no: it needs TF from the camera to fixed_frame",
        }
        level, message = self._verdict(node, inputs, now)
        pairs = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
        return DiagnosticStatus(level=level, message=message, hardware_id=inputs.image.name, values=pairs)

    def _verdict(self, node: Node, inputs: Inputs, now: float) -> tuple[bytes, str]:
        if not self.received or now - self.idle_since > SILENCE_SECONDS:
            since = f"No image for {now - self.idle_since:.0f} s. " if self.received else "No image yet. "
            return DiagnosticStatus.ERROR, since + why_no_images(node, inputs)
        if not inputs.calibrated:
            remedy = "Remap camera_info to the camera's, or set the calibration parameter."
            return DiagnosticStatus.ERROR, f"Images arrive, but no camera_info on {inputs.info.name}. {remedy}"
        if self.fault:
            return DiagnosticStatus.ERROR, f"Images are skipped. {self.fault}"
        return (DiagnosticStatus.WARN, " ".join(self.notes)) if self.notes else (DiagnosticStatus.OK, "Parsing.")


def why_no_images(node: Node, inputs: Inputs) -> str:
    image = inputs.image
    if not image.published:
        others = [topic for topic, kind in published_topics(node).items() if kind in IMAGE_TYPES]
        others = [topic for topic in others if not topic.endswith("/overlay")]
        remedy = f"Remap image to one of {', '.join(others)}." if others else "Start the camera, in this ROS_DOMAIN_ID."
        return f"Nothing publishes images on {image.name}. {remedy}"
    if image.reliable and not image.publishers_reliable:
        return f"{image.name} is best effort, and the reliability parameter asks for more. Set it to auto."
    if not image.reliable:
        return (
            f"{image.name} is best effort, which loses large images. If the camera is running, make it reliable, or "
            "start it with config/fastdds_large_images.xml."
        )
    return f"{image.name} has a publisher that sends nothing. Check the camera's driver."


def published_topics(node: Node) -> dict[str, str]:
    """Each topic's type. The graph also lists topics that are only listened to."""
    names = [name for name, _ in node.get_topic_names_and_types()]
    return {name: info.topic_type for name in names for info in node.get_publishers_info_by_topic(name)}
