"""What the node does while it is active: take the newest image, parse it, track, and publish."""

import threading
import time
import traceback
from collections.abc import Callable
from typing import TYPE_CHECKING

from rclpy.node import Node
from std_msgs.msg import Header

from scene_parsing_ros.errors import SceneParsingError, first_line
from scene_parsing_ros.geometry import Frame, Scene
from scene_parsing_ros.io.calibration import Lens
from scene_parsing_ros.ros.health import Health, Timing
from scene_parsing_ros.ros.inputs import POLL_SECONDS, Inputs
from scene_parsing_ros.ros.outputs import Outputs
from scene_parsing_ros.ros.parameters import NodeSettings
from scene_parsing_ros.ros.subscriptions import Packet
from scene_parsing_ros.tracking.tracker import Tracker

if TYPE_CHECKING:
    from scene_parsing_ros.pipeline import SceneParser

REPEAT_SECONDS = 10.0


class ParsingLoop:
    """`on_scene` is called on the parser's thread, before the scene is published."""

    def __init__(
        self,
        node: Node,
        parser: "SceneParser",
        lens: Lens,
        settings: Callable[[], NodeSettings],
        outputs: Outputs,
        on_scene: Callable[[Header, Frame, Scene], None],
    ) -> None:
        self._node, self._parser, self._settings, self._outputs = node, parser, settings, outputs
        self._on_scene, self._tracker, self._fixed_frame = on_scene, Tracker(), settings().fixed_frame
        self.health = Health(device=str(parser.device))
        self.inputs = Inputs(node, settings, lens, parser.estimate_up)
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="parser", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Waits for the image in hand."""
        self._closed.set()
        self._thread.join()
        self.inputs.close()

    def _run(self) -> None:
        while not self._closed.is_set():
            if packet := self.inputs.newest_image():
                self.health.count(packet)
                self._attempt(packet)
                self.health.idle_since = time.monotonic()
            else:
                time.sleep(POLL_SECONDS)

    def _attempt(self, packet: Packet) -> None:
        """A frame that cannot be parsed gives no message, never an empty scene."""
        logger = self._node.get_logger()
        try:
            self._parse(packet)
        except SceneParsingError as error:
            self.health.skipped, self.health.fault = self.health.skipped + 1, str(error)
            logger.warning(f"Skipped an image. {error}", throttle_duration_sec=REPEAT_SECONDS)
        except Exception as error:  # one frame must not end the worker
            self.health.skipped, self.health.fault = self.health.skipped + 1, f"{first_line(error)}. See the log."
            if self._node.context.ok():
                logger.error(traceback.format_exc(), throttle_duration_sec=REPEAT_SECONDS)

    def _parse(self, packet: Packet) -> None:
        image, health, tracker = packet.unpack(), self.health, self._tracker
        settings = self._parser.settings = self._settings()
        frame, health.notes = self.inputs.frame(image, settings)
        if health.notes:
            self._node.get_logger().warning(" ".join(health.notes), throttle_duration_sec=REPEAT_SECONDS)
        start = time.monotonic()
        scene = self._parser.parse(frame)
        parse_seconds = time.monotonic() - start

        if settings.fixed_frame != self._fixed_frame:
            tracker.reset()
        tracker.memory_seconds, self._fixed_frame = settings.memory_seconds, settings.fixed_frame
        scene, header = tracker.update(frame, scene), Header(stamp=image.header.stamp, frame_id=frame.frame_id)
        self._on_scene(header, frame, scene)
        health.parsed, health.fault, health.scale_source = health.parsed + 1, "", scene.scale_source
        health.tracking = frame.fixed_from_camera is not None
        self._outputs.publish(header, frame, scene, tracker, self._fixed_frame, self._parser.refiner.knowledge.is_solid)
        age = (self._node.get_clock().now().nanoseconds - (frame.stamp_ns or 0)) / 1e9
        health.timings.append(Timing(time.monotonic(), parse_seconds, age))
