"""A bag's serialised messages, whatever its storage. The files are read by themselves, so metadata is not needed."""

import heapq
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import zstandard
from rosbags import rosbag1, rosbag2

from scene_parsing_ros.errors import SceneParsingError, first_line
from scene_parsing_ros.io.message_types import TYPES
from scene_parsing_ros.io.salvage import SCANNERS, Record, scan_ros1
from scene_parsing_ros.typed_yaml import read_yaml

ZSTD_MAGIC = zstandard.FRAME_HEADER
SAME_LAYOUT = {"tf/msg/tfMessage": "tf2_msgs/msg/TFMessage"}


def bag_files(path: Path) -> list[Path]:
    """The storage files at `path`: none if it is no bag."""
    files = path.iterdir() if path.is_dir() else [path]
    stored = {file for file in files if Path(file.name.removesuffix(".zstd")).suffix in SCANNERS}
    # `ros2 bag play` leaves an unpacked copy beside each compressed file.
    return sorted(file for file in stored if file.name[0] != "." and file.with_name(f"{file.name}.zstd") not in stored)


class Recording:
    """`types` has each topic that holds messages. `damage` says what is missing, as far as it has been read."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        self.damage = [f"{name} is missing" for name in _listed_files(path) if not (path / name).exists()]
        self.types: dict[str, str] = {}
        self._files: dict[Path, Any] = {}
        for file in bag_files(path):
            self._open(_unpacked(file, stack) if file.suffix == ".zstd" else file, stack)
        if self.damage and not self.types:
            raise SceneParsingError(f"Cannot read any message of {path}: {self.damage[0]}. Copy or record it again.")

    def _open(self, file: Path, stack: ExitStack) -> None:
        try:
            reader = stack.enter_context((rosbag1 if SCANNERS[file.suffix] is scan_ros1 else rosbag2).Reader(file))
            types = {connection.topic: connection.msgtype for connection in reader.connections if connection.msgcount}
        except Exception as error:  # each storage format fails in its own way
            self.damage.append(f"{file.name} is cut short or damaged ({first_line(error)})")
            reader, types = None, {record.topic: record.kind for record in _salvaged(file)}
        self._files[file] = reader
        self.types |= {topic: SAME_LAYOUT.get(kind, kind) for topic, kind in types.items()}

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """In the order of recording."""
        return heapq.merge(*(self._records(file, topics) for file in self._files), key=lambda record: record.time_ns)

    def _records(self, file: Path, topics: Collection[str]) -> Iterator[Record]:
        reader = self._files[file]
        if reader is None:
            yield from (record for record in _salvaged(file) if record.topic in topics)
        elif connections := [connection for connection in reader.connections if connection.topic in topics]:
            try:
                for connection, time_ns, data in reader.messages(connections):
                    yield Record(
                        time_ns, connection.topic, connection.msgtype, data, isinstance(reader, rosbag1.Reader)
                    )
            except Exception as error:
                self.damage.append(f"{file.name} is damaged ({first_line(error)})")

    def as_cdr(self, record: Record) -> bytes:
        """As ROS 2 sends it."""
        with self._decoding(record):
            if record.ros1:
                return bytes(TYPES.ros1_to_cdr(record.data, self.types[record.topic]))
            if record.data[: len(ZSTD_MAGIC)] == ZSTD_MAGIC:
                return zstandard.ZstdDecompressor().decompressobj().decompress(record.data)
            return bytes(record.data)

    def decode(self, record: Record) -> Any:
        with self._decoding(record):
            return TYPES.deserialize_cdr(self.as_cdr(record), self.types[record.topic])

    @contextmanager
    def _decoding(self, record: Record) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # rosbags lets struct's and numpy's errors through
            raise SceneParsingError(f"A message on {record.topic} is corrupt. Check what published it.") from error


@contextmanager
def open_recording(path: Path) -> Iterator[Recording]:
    if not path.exists() or not bag_files(path):
        raise SceneParsingError(f"{path} is no bag. Give a ROS 2 bag's folder, or a .mcap, .db3 or .bag file.")
    with ExitStack() as stack:
        yield Recording(path, stack)


def _listed_files(path: Path) -> list[str]:
    with suppress(SceneParsingError, KeyError, TypeError):
        listed = read_yaml(path / "metadata.yaml")["rosbag2_bagfile_information"]["relative_file_paths"]
        return [Path(name).name for name in listed]
    return []


def _unpacked(file: Path, stack: ExitStack) -> Path:
    """What a cut file lacks is noticed when the copy is opened."""
    copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), file.stem)
    with file.open("rb") as packed, copy.open("wb") as unpacked, suppress(zstandard.ZstdError):
        zstandard.ZstdDecompressor().copy_stream(packed, unpacked)
    return copy


def _salvaged(file: Path) -> Iterator[Record]:
    with suppress(Exception):  # the break has been noted
        yield from SCANNERS[file.suffix](file)
