"""Writing a ROS 2 bag: any messages, and the node's own topics."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rosbags.interfaces import Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import StoragePlugin, Writer

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Frame, Scene
from scene_parsing_ros.io.message_types import TYPES
from scene_parsing_ros.io.pairing import named_from_optical
from scene_parsing_ros.messaging.kit import BAG_KIT
from scene_parsing_ros.messaging.messages import header_at, tf_message
from scene_parsing_ros.messaging.topics import Topics
from scene_parsing_ros.tracking.tracker import Tracker

NEVER = QosTime(0, 0)
RELIABLE = Qos(
    QosHistory.KEEP_LAST,
    10,
    QosReliability.RELIABLE,
    QosDurability.VOLATILE,
    NEVER,
    NEVER,
    QosLiveliness.AUTOMATIC,
    NEVER,
    False,
)
UNNAMED_FRAME = "camera_optical_frame"

Write = Callable[[str, int, Any], None]  # a topic, a stamp in nanoseconds, and a message


@contextmanager
def new_bag(path: Path) -> Iterator[Write]:
    """MCAP, which appears at `path` only if the block finishes."""
    if path.exists():
        raise SceneParsingError(f"{path} exists, and bags are never overwritten. Give a new name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    connections: dict[str, Any] = {}

    def write(topic: str, stamp_ns: int, message: Any) -> None:
        kind = message.__msgtype__
        if topic not in connections:
            connections[topic] = bag.add_connection(topic, kind, typestore=TYPES, offered_qos_profiles=[RELIABLE])
        bag.write(connections[topic], stamp_ns, TYPES.serialize_cdr(message, kind))

    with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as scratch:
        with Writer(Path(scratch, path.name), version=8, storage_plugin=StoragePlugin.MCAP) as bag:
            yield write
        Path(scratch, path.name).rename(path)


class SceneRecorder:
    """What the node would publish, and the camera's pose for RViz. Photographs are stamped a second apart."""

    def __init__(self, write: Write, fixed_frame: str, is_solid: Callable[[str], bool]) -> None:
        self._write, self._fixed_frame, self._is_solid, self._topics = write, fixed_frame, is_solid, Topics(BAG_KIT)

    def __call__(self, number: int, frame: Frame, scene: Scene, tracker: Tracker) -> None:
        stamp_ns = (number + 1) * 10**9 if frame.stamp_ns is None else frame.stamp_ns
        header = header_at(BAG_KIT, stamp_ns, frame.frame_id or UNNAMED_FRAME)
        if frame.fixed_from_camera is not None and header.frame_id != self._fixed_frame:
            pose = frame.fixed_from_camera @ named_from_optical(frame.x_forward).T
            self._write("/tf", stamp_ns, tf_message(BAG_KIT, stamp_ns, self._fixed_frame, header.frame_id, pose))
        for name, make in self._topics.offers(header, frame, scene, tracker, self._fixed_frame, self._is_solid):
            self._write(f"/scene_parser/{name}", stamp_ns, make())
