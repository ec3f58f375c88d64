"""Where a frame's truth comes from: a dataset, a scenes file, or a topic of its bag."""

import bisect
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import CONFIDENT, Cuboid, Frame, TrueObject, Truth
from scene_parsing_ros.geometry.labels import our_label
from scene_parsing_ros.io.bag_topics import TF_TYPE
from scene_parsing_ros.io.message_types import CUBOID_ARRAY, DETECTION_ARRAY
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.io.pairing import WAIT_NS, named_from_optical
from scene_parsing_ros.io.recording import Recording, bag_files, open_recording
from scene_parsing_ros.io.scenes import read_scenes
from scene_parsing_ros.io.transform_buffer import NoTransformError, TransformBuffer, stamp_of
from scene_parsing_ros.messaging.reading import cuboids_of, detections_of

SLOP_NS = 40 * 10**6
KEPT_MESSAGES = 200
NO_BOX = np.full(4, -1.0)


@dataclass(frozen=True)
class Truths:
    """`of` takes a frame's number and the frame, which is None if it was unreadable. `labels` are all that it has."""

    name: str
    of: Callable[[int, Frame | None], Truth | None]
    labels: set[str]
    has_objects: bool = True


@contextmanager
def open_truths(source: Path, truth: str | None) -> Iterator[Truths | None]:
    """With no `truth`: a dataset's own, or that on a bag's topic with `truth` or `gt` in its name."""
    if truth is not None and Path(truth).is_file():
        yield _from_scenes(Path(truth)) if truth.lower().endswith(".jsonl") else _from_dataset(Dataset(Path(truth)))
    elif source.exists() and bag_files(source):
        with open_recording(source) as recording:
            topic = _truth_topic(recording.types, truth)
            yield None if topic is None else _from_topic(recording, topic)
    elif truth is not None:
        raise SceneParsingError(f"{truth} does not exist. Give an Omni3D JSON or a scenes file as the truth.")
    elif source.suffix.lower() == ".json" and source.is_file():
        dataset = Dataset(source)
        yield replace(_from_dataset(dataset), of=lambda number, frame: dataset.truth(number))
    else:
        yield None


def _from_dataset(dataset: Dataset) -> Truths:
    keys = [(image.get("stamp_ns"), image["id"], image.get("file_path")) for image in dataset.images]
    labels = {true.cuboid.label for index in range(len(dataset)) for true in dataset.objects(index) if true.valid}
    return Truths(str(dataset.path), _Index(keys, dataset.truth), labels, dataset.boxes_annotated and bool(labels))


def _from_scenes(path: Path) -> Truths:
    scenes = list(read_scenes(path))
    truths = [Truth(tuple(_object(c, c.score >= CONFIDENT) for c in scene.cuboids)) for scene in scenes]
    labels = {true.cuboid.label for truth in truths for true in truth.objects if true.valid}
    return Truths(str(path), _Index([(s.stamp_ns, s.id, s.source) for s in scenes], truths.__getitem__), labels)


def _object(cuboid: Cuboid, valid: bool) -> TrueObject:
    return TrueObject(replace(cuboid, label=our_label(cuboid.label)), NO_BOX, valid)


class _Index:
    """By stamp where both have one. Otherwise a recording's frames go by number, and files by their names."""

    def __init__(self, keys: Sequence[tuple[int | None, Any, str | None]], truth: Callable[[int], Truth]) -> None:
        self._stamps = sorted((stamp, index) for index, (stamp, _, _) in enumerate(keys) if stamp is not None)
        self._ids, self._truth = {id_: index for index, (_, id_, _) in enumerate(keys)}, truth
        self._names: dict[str, list[int]] = {}
        for index, (_, _, name) in enumerate(keys):
            self._names.setdefault(Path(name or "").name, []).append(index)

    def __call__(self, number: int, frame: Frame | None) -> Truth | None:
        index = None if frame is None else self._find(frame)
        return None if index is None else self._truth(index)

    def _find(self, frame: Frame) -> int | None:
        if frame.stamp_ns is None:
            named = self._names.get(Path(frame.source or "").name, [])
            return named[0] if len(named) == 1 else next((i for i in named if i == self._ids.get(frame.id)), None)
        if not self._stamps:
            return self._ids.get(frame.id)
        at, stamp_ns = bisect.bisect(self._stamps, (frame.stamp_ns, 0)), frame.stamp_ns
        gap, index = min((abs(stamp - stamp_ns), index) for stamp, index in self._stamps[max(at - 1, 0) : at + 1])
        return index if gap <= SLOP_NS else None


def _truth_topic(types: dict[str, str], wanted: str | None) -> str | None:
    """Other topics of the right type are not taken unasked: they may be some detector's output, or our own."""
    topics = sorted(topic for topic, kind in types.items() if kind in (CUBOID_ARRAY, DETECTION_ARRAY))
    if wanted is None:
        chosen = [topic for topic in topics if re.search(r"truth|(?<![a-z])gt(?![a-z])", topic.lower())]
    elif not (chosen := [topic for topic in topics if topic.lstrip("/") == wanted.lstrip("/")]):
        raise SceneParsingError(
            f"{wanted} is no file, and none of the bag's topics of cuboids: {', '.join(topics) or 'it has none'}."
        )
    if len(chosen) > 1:
        raise SceneParsingError(f"The bag has several truths. Give one as --truth: {', '.join(chosen)}.")
    return chosen[0] if chosen else None


def _from_topic(recording: Recording, topic: str) -> Truths:
    read = cuboids_of if recording.types[topic] == CUBOID_ARRAY else detections_of
    labels: set[str] = set()
    first, count = None, 0
    for record in recording.records([topic]):
        message = recording.decode(record)
        labels.update(our_label(cuboid.label) for cuboid in read(message))
        first, count = first or message, count + 1
    return Truths(topic, partial(_TopicReader(recording, topic, first if count == 1 else None), read), labels)


class _TopicReader:
    """It reads on in step with the frames. A topic with only one message, in a frame not the camera's, is a map."""

    def __init__(self, recording: Recording, topic: str, only: Any) -> None:
        self._recording, self._topic, self._only = recording, topic, only
        self._transforms, self._messages = TransformBuffer(), deque[Any](maxlen=KEPT_MESSAGES)
        tf = [name for name, kind in recording.types.items() if kind == TF_TYPE]
        for record in recording.records([name for name in tf if "static" in name]):
            self._transforms.add(recording.decode(record), static=True)
        self._streams = [recording.records([topic]), recording.records([name for name in tf if "static" not in name])]
        self._read_until = [-1, -1]

    def __call__(self, read: Callable[[Any], list[Cuboid]], number: int, frame: Frame | None) -> Truth | None:
        if frame is None or frame.stamp_ns is None:
            return None
        stamp_ns = frame.stamp_ns
        self._read_past(stamp_ns + WAIT_NS)
        message = min(self._messages, key=lambda message: abs(stamp_of(message) - stamp_ns), default=None)
        if self._only is not None and self._only.header.frame_id != frame.frame_id:
            message = self._only
        elif message is None or abs(stamp_of(message) - stamp_ns) > SLOP_NS:
            return None
        try:
            pose = self._transforms.lookup(frame.frame_id or "", message.header.frame_id, stamp_ns)
        except NoTransformError:
            return None
        pose = named_from_optical(frame.x_forward).T @ pose
        cuboids = [cuboid.transformed(pose[:3, :3], pose[:3, 3]) for cuboid in read(message)]
        return Truth(
            tuple(_object(cuboid, cuboid.size.min() > 0 and cuboid.is_in_view(frame.camera)) for cuboid in cuboids)
        )

    def _read_past(self, stamp_ns: int) -> None:
        for index, stream in enumerate(self._streams):
            while self._read_until[index] <= stamp_ns and (record := next(stream, None)):
                message = self._recording.decode(record)
                if record.topic == self._topic:
                    self._messages.append(message)
                else:
                    self._transforms.add(message, static=False)
                stamps = map(stamp_of, [message] if record.topic == self._topic else message.transforms)
                self._read_until[index] = max(stamps, default=-1)
