"""The messages of a bag file that was cut short, and so has no index. Each reader raises where the file breaks off."""

import bz2
import io
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO, NamedTuple

import lz4.frame
from mcap.reader import NonSeekingReader
from rosbags.typesys.msg import normalize_msgtype

ROS1_MAGIC = b"#ROSBAG V2.0\n"
ROS1_MESSAGE, ROS1_CHUNK, ROS1_CONNECTION = b"\x02", b"\x05", b"\x07"


class Record(NamedTuple):
    time_ns: int
    topic: str
    kind: str  # the message's type
    data: bytes
    ros1: bool = False


def scan_mcap(path: Path) -> Iterator[Record]:
    with path.open("rb") as file:
        for schema, channel, message in NonSeekingReader(file).iter_messages(log_time_order=False):
            yield Record(message.log_time, channel.topic, schema.name if schema else "", message.data)


def scan_sqlite(path: Path) -> Iterator[Record]:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # or SQLite refuses a file that is shorter than it says
        topics = {row[0]: row[1:] for row in database.execute("SELECT id, name, type FROM topics")}
        for topic, time_ns, data in database.execute("SELECT topic_id, timestamp, data FROM messages ORDER BY id"):
            yield Record(time_ns, topics[topic][0], topics[topic][1], data)


def scan_ros1(path: Path) -> Iterator[Record]:
    connections: dict[bytes, tuple[str, str]] = {}
    with path.open("rb") as file:
        if file.read(len(ROS1_MAGIC)) != ROS1_MAGIC:
            raise ValueError("it is no ROS 1 bag of version 2")
        for header, data in _ros1_records(file):
            if header[b"op"] == ROS1_CONNECTION:
                connections[header[b"conn"]] = (
                    header[b"topic"].decode(),
                    normalize_msgtype(_fields(data)[b"type"].decode()),
                )
            elif header[b"op"] == ROS1_MESSAGE:
                seconds, nanoseconds = _number(header[b"time"][:4]), _number(header[b"time"][4:])
                yield Record(seconds * 10**9 + nanoseconds, *connections[header[b"conn"]], data, ros1=True)


def _ros1_records(file: BinaryIO) -> Iterator[tuple[dict[bytes, bytes], bytes]]:
    """Chunks are opened. An uncompressed one is read in place, so that its whole records count even if it is cut."""
    while header := _fields(_sized(file)):
        if header[b"op"] != ROS1_CHUNK:
            yield header, _sized(file)
        elif header[b"compression"] == b"none":
            file.read(4)
        else:
            decompress = bz2.decompress if header[b"compression"] == b"bz2" else lz4.frame.decompress
            yield from _ros1_records(io.BytesIO(decompress(_sized(file))))


def _fields(data: bytes) -> dict[bytes, bytes]:
    stream, fields = io.BytesIO(data), {}
    while field := _sized(stream):
        name, _, value = field.partition(b"=")
        fields[name] = value
    return fields


def _sized(file: BinaryIO) -> bytes:
    size = _number(file.read(4))
    if len(data := file.read(size)) < size:
        raise EOFError("it ends within a record")
    return data


def _number(data: bytes) -> int:
    return int.from_bytes(data, "little")


SCANNERS = {".mcap": scan_mcap, ".db3": scan_sqlite, ".bag": scan_ros1, ".active": scan_ros1}
