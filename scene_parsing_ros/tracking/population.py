"""The tracks of one kind: which detection is whose, and which are born and forgotten."""

import math
from collections.abc import Callable, Sequence
from typing import Generic

import numpy as np
from scipy.optimize import linear_sum_assignment

from scene_parsing_ros.geometry import CONFIDENT
from scene_parsing_ros.tracking.track import Shape, Track
from scene_parsing_ros.tracking.view import View

MAX_TRACKS = 300
UNCONFIRMED_NS = 3 * 10**9


class Population(Generic[Shape]):
    """`tracks` is oldest first."""

    def __init__(self, start: Callable[[Shape], Track[Shape]]) -> None:
        self._start: Callable[[Shape], Track[Shape]] = start
        self.tracks: list[Track[Shape]] = []

    def assign(self, found: Sequence[Shape], view: View) -> list[Track[Shape]]:
        """A track for each, new if need be. Confident detections choose first, and confirmed tracks go first."""
        owners: dict[int, Track[Shape]] = {}
        for confident in (True, False):
            for confirmed in (True, False):
                rows = [i for i, seen in enumerate(found) if (seen.score >= CONFIDENT) == confident and i not in owners]
                free = [track for track in self.tracks if track.confirmed == confirmed and track not in owners.values()]
                costs = np.reshape([t.mismatch(found[i], view) for i in rows for t in free], (len(rows), len(free)))
                for row, column in zip(*linear_sum_assignment(np.minimum(costs, 1) ** 2), strict=True):
                    if costs[row, column] < 1:
                        owners[rows[row]] = free[column]
        for index, seen in enumerate(found):
            if index not in owners:
                owners[index] = self._start(seen)
                self.tracks.append(owners[index])
        return [owners[index] for index in range(len(found))]

    def update(
        self, found: dict[Track[Shape], Shape], view: View, stamp_ns: int, seconds: float, memory_ns: int
    ) -> None:
        for track in self.tracks:
            if track in found:
                track.hit(found[track], view, stamp_ns, seconds)
            else:
                track.miss(view, seconds)
        self.tracks = [
            track
            for track in self.tracks
            if track.credit > 0
            and stamp_ns - track.seen_ns
            <= min(memory_ns, track.lifetime_ns, math.inf if track.confirmed else UNCONFIRMED_NS)
            and (track in found or not any(own.hits > track.hits and own.repeats(track.shape, view) for own in found))
        ]
        if len(self.tracks) > MAX_TRACKS:
            latest = set(sorted(self.tracks, key=lambda track: track.seen_ns)[-MAX_TRACKS:])
            self.tracks = [track for track in self.tracks if track in latest]
