"""The frames of a ROS 1 or ROS 2 bag, streamed, with no ROS installed."""

import logging
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Frame
from scene_parsing_ros.io.bag_topics import camera_topics
from scene_parsing_ros.io.calibration import Lens
from scene_parsing_ros.io.camera_axes import UpEstimator, assume_upright
from scene_parsing_ros.io.pairing import WAIT_NS, Pairing, Role
from scene_parsing_ros.io.recording import Recording, open_recording
from scene_parsing_ros.io.salvage import Record
from scene_parsing_ros.settings import Settings

ONCE_IS_ENOUGH = ("camera_info", "depth_camera_info")

logger = logging.getLogger(__name__)

Outcome = Frame | SceneParsingError


def bag_frames(
    path: Path, topic: str | None, lens: Lens, settings: Settings, estimate_up: UpEstimator = assume_upright
) -> Iterator[Outcome]:
    """Each image as a frame or, if it cannot be used, as the reason. A damaged bag ends in an error."""
    said: set[str] = set()
    with open_recording(path) as recording:
        for index, outcome in enumerate(paired_frames(recording, topic, lens, settings, estimate_up)):
            if isinstance(outcome, SceneParsingError):
                yield SceneParsingError(f"Image {index} of {path}: {outcome}")
                continue
            frame, notes = outcome
            for note in sorted(set(notes) - said):
                said.add(note)
                logger.warning("From image %d: %s", index, note)
            yield replace(frame, id=index, source=str(path))
        if recording.damage:
            raise SceneParsingError(
                f"The result is partial: in {path}, {recording.damage[0]}. Copy it again if you can."
            )


def paired_frames(
    recording: Recording, topic: str | None, lens: Lens, settings: Settings, estimate_up: UpEstimator = assume_upright
) -> Iterator[tuple[Frame, list[str]] | SceneParsingError]:
    image_topic, roles = camera_topics(recording.types, topic)
    roles = {name: role for name, role in roles.items() if settings.depth or "depth" not in role}
    if "camera_info" not in roles.values() and lens == Lens():
        raise SceneParsingError(f"The bag has no calibration for {image_topic}. Give --calibration or --fov.")
    depth_topic = next((name for name, role in roles.items() if role == "depth"), "")
    pairing = Pairing(settings, lens, roles.values(), (image_topic, depth_topic), estimate_up)
    for image in _complete_images(recording, image_topic, roles, pairing):
        try:
            yield image if isinstance(image, SceneParsingError) else pairing.frame(image)
        except SceneParsingError as error:
            yield error


def _complete_images(
    recording: Recording, image_topic: str, roles: dict[str, Role], pairing: Pairing
) -> Iterator[object]:
    """Each image, once `pairing` has all that belongs to it. Static TF and calibrations are read first."""
    corrupt: Counter[str] = Counter()

    def decoded(record: Record) -> object:
        try:
            return recording.decode(record)
        except SceneParsingError as error:
            return error

    for name, role in roles.items():
        for record in recording.records([name]) if role == "tf_static" or role in ONCE_IS_ENOUGH else ():
            if not isinstance(message := decoded(record), SceneParsingError):
                pairing.add(role, message)
                if role in ONCE_IS_ENOUGH:
                    break
    waiting: deque[tuple[int, object]] = deque()

    def is_ready(time_ns: int, image: object, now_ns: int) -> bool:
        return now_ns - time_ns > WAIT_NS or isinstance(image, SceneParsingError) or pairing.is_complete(image)

    for record in recording.records([image_topic, *roles]):
        message = decoded(record)
        if record.topic == image_topic:
            waiting.append((record.time_ns, message))
        elif isinstance(message, SceneParsingError):
            corrupt[record.topic] += 1
        else:
            pairing.add(roles[record.topic], message)
        while waiting and is_ready(*waiting[0], record.time_ns):
            yield waiting.popleft()[1]
    yield from (image for _, image in waiting)
    for name, count in corrupt.items():
        logger.warning("Corrupt messages skipped on %s: %d", name, count)
