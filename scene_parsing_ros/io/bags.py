"""The frames of a ROS 1 or ROS 2 bag, streamed, with no ROS installed."""

import logging
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from scene_parsing_ros.errors import SceneParsingError, first_line
from scene_parsing_ros.geometry import Frame
from scene_parsing_ros.io.bag_topics import camera_topics
from scene_parsing_ros.io.calibration import Lens
from scene_parsing_ros.io.pairing import WAIT_NS, Pairing, Role
from scene_parsing_ros.settings import Settings

STORAGE_SUFFIXES = (".bag", ".mcap", ".db3")
ONCE_IS_ENOUGH = ("camera_info", "depth_camera_info")

logger = logging.getLogger(__name__)


def bag_files(path: Path) -> list[Path]:
    """What to open, or nothing if `path` is no bag. A folder that has lost its metadata is read file by file."""
    if (path / "metadata.yaml").is_file() and any(
        file.suffix in (*STORAGE_SUFFIXES, ".zstd") for file in path.iterdir()
    ):
        return [path]
    return sorted(file for file in (path.iterdir() if path.is_dir() else [path]) if file.suffix in STORAGE_SUFFIXES)


@contextmanager
def _opened(path: Path) -> Iterator[AnyReader]:
    try:
        with AnyReader(bag_files(path), default_typestore=get_typestore(Stores.ROS2_HUMBLE)) as reader:
            yield reader
    except SceneParsingError:
        raise
    except Exception as error:  # each storage format fails in its own way
        raise SceneParsingError(
            f"Cannot read {path} to its end ({first_line(error)}), so any result is partial. "
            "Repair it with `mcap recover`, `ros2 bag reindex` or `rosbag reindex`."
        ) from error


def bag_frames(path: Path, topic: str | None, lens: Lens, settings: Settings) -> Iterator[Frame | SceneParsingError]:
    """Each image as a frame or, if it cannot be used, as the reason."""
    with _opened(path) as reader:
        image_topic, roles = camera_topics({c.topic: c.msgtype for c in reader.connections if c.msgcount}, topic)
        roles = {name: role for name, role in roles.items() if _is_wanted(role, settings)}
        if "camera_info" not in roles.values() and lens == Lens():
            raise SceneParsingError(f"{path} has no calibration for {image_topic}. Give --calibration or --fov.")
        pairing = Pairing(settings, lens, roles.values())
        said: set[str] = set()
        for index, image in enumerate(_complete_images(reader, image_topic, roles, pairing)):
            try:
                frame, notes = pairing.frame(image)
            except SceneParsingError as error:
                yield SceneParsingError(f"Image {index} of {path}: {error}")
                continue
            for note in set(notes) - said:
                said.add(note)
                logger.warning("From image %d: %s", index, note)
            yield replace(frame, id=index, source=str(path))


def _is_wanted(role: Role, settings: Settings) -> bool:
    """TF also registers depth."""
    return settings.depth if "depth" in role else role == "camera_info" or settings.depth or settings.pose


def _complete_images(reader: AnyReader, image_topic: str, roles: dict[str, Role], pairing: Pairing) -> Iterator[Any]:
    """Each image, once `pairing` has all that belongs to it. Static TF and calibrations are read first."""

    def messages(*topics: str) -> Iterator[tuple[str, int, Any]]:
        for connection, time_ns, data in reader.messages([c for c in reader.connections if c.topic in topics]):
            yield connection.topic, time_ns, reader.deserialize(data, connection.msgtype)

    for name, role in roles.items():
        for _, _, message in messages(name) if role == "tf_static" or role in ONCE_IS_ENOUGH else ():
            pairing.add(role, message)
            if role in ONCE_IS_ENOUGH:
                break
    waiting: deque[tuple[int, Any]] = deque()
    for name, time_ns, message in messages(image_topic, *roles):
        if name == image_topic:
            waiting.append((time_ns, message))
        else:
            pairing.add(roles[name], message)
        while waiting and (time_ns - waiting[0][0] > WAIT_NS or pairing.is_complete(waiting[0][1])):
            yield waiting.popleft()[1]
    yield from (image for _, image in waiting)
