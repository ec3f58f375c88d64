"""TF without ROS: the last seconds of a transform tree, for the node and for bags alike."""

import bisect
import threading
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from scene_parsing_ros.geometry import Array

HISTORY_NS = 10 * 10**9
JUMP_NS = 2 * 10**9  # a stamp this far before the newest means that time has jumped back
STALE_NS = 10**9  # a source that is this far behind has stopped, and is not waited for
MAX_SAMPLES = 20_000

Sample = tuple[float, ...]  # x, y, z, then the quaternion


class NoTransformError(Exception):
    """`may_arrive` is whether the frames are connected, and only newer data is missing."""

    def __init__(self, reason: str, may_arrive: bool = False) -> None:
        super().__init__(reason)
        self.may_arrive = may_arrive


@dataclass
class _Link:
    """From a frame to its parent."""

    parent: str
    static: bool
    stamps: list[int] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)

    def at(self, stamp_ns: int) -> Array:
        """parent_from_child, 4x4."""
        index = bisect.bisect_left(self.stamps, stamp_ns)
        if self.static:
            return _between(self.samples[-1], self.samples[-1], 0)
        if index == len(self.stamps):
            still_published = stamp_ns - self.stamps[-1] < STALE_NS
            raise NoTransformError(f"TF from {self.parent} ends before the image", may_arrive=still_published)
        if stamp_ns < self.stamps[0]:
            raise NoTransformError(f"TF from {self.parent} starts after the image")
        before = max(index - 1, 0)
        share = (stamp_ns - self.stamps[before]) / max(self.stamps[index] - self.stamps[before], 1)
        return _between(self.samples[before], self.samples[index], share)


def _between(first: Sample, second: Sample, share: float) -> Array:
    start, end = Rotation.from_quat(first[3:]), Rotation.from_quat(second[3:])
    matrix = np.eye(4)
    matrix[:3, :3] = (start * Rotation.from_rotvec(share * (start.inv() * end).as_rotvec())).as_matrix()
    matrix[:3, 3] = np.multiply(first[:3], 1 - share) + np.multiply(second[:3], share)
    return matrix


def stamp_of(message: Any) -> int:
    return int(message.header.stamp.sec) * 10**9 + int(message.header.stamp.nanosec)


class TransformBuffer:
    """Safe to fill on one thread and read on another."""

    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._links)

    def add(self, message: Any, *, static: bool) -> None:
        """A tf2_msgs/TFMessage. Transforms that are not finite, or have no rotation, are left out."""
        for stamped in message.transforms:
            shift, turn = stamped.transform.translation, stamped.transform.rotation
            sample = (shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w)
            if sum(map(abs, sample)) < float("inf") and sum(map(abs, sample[3:])) > 0.5:
                parent, child = stamped.header.frame_id.lstrip("/"), stamped.child_frame_id.lstrip("/")
                with self._lock:
                    self._insert(parent, child, static, stamp_of(stamped), sample)

    def _insert(self, parent: str, child: str, static: bool, stamp_ns: int, sample: Sample) -> None:
        link = self._links.get(child)
        if static or not link or link.static or link.parent != parent or stamp_ns < link.stamps[-1] - JUMP_NS:
            link = self._links[child] = _Link(parent, static)
        index = bisect.bisect(link.stamps, stamp_ns)
        link.stamps.insert(index, stamp_ns)
        link.samples.insert(index, sample)
        stale = max(bisect.bisect(link.stamps, link.stamps[-1] - HISTORY_NS) - 1, len(link.stamps) - MAX_SAMPLES, 0)
        del link.stamps[:stale], link.samples[:stale]

    def lookup(self, target: str, source: str, stamp_ns: int) -> Array:
        """target_from_source, 4x4, interpolated to the stamp and never extrapolated."""
        with self._lock:
            paths = self._to_root(target.lstrip("/")), self._to_root(source.lstrip("/"))
            shared = next((frame for frame in paths[0] if frame in paths[1]), None)
            if shared is None:
                raise NoTransformError(f"TF does not connect {source!r} to {target!r}")
            shared_from = [np.eye(4), np.eye(4)]
            for side, path in enumerate(paths):
                for frame in path[: path.index(shared)]:
                    shared_from[side] = self._links[frame].at(stamp_ns) @ shared_from[side]
        return np.linalg.inv(shared_from[0]) @ shared_from[1]

    def _to_root(self, frame: str) -> list[str]:
        path = [frame]
        while path[-1] in self._links and self._links[path[-1]].parent not in path:
            path.append(self._links[path[-1]].parent)
        return path
