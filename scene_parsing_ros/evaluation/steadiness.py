"""How steady cuboids and their identities are from frame to frame, in the fixed frame. It needs no truth."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from scene_parsing_ros.geometry import CONFIDENT, Cuboid, Frame, Scene
from scene_parsing_ros.geometry.iou import same_object
from scene_parsing_ros.tracking.cuboid_track import is_moving
from scene_parsing_ros.tracking.tracker import Tracks

RECENT_FRAMES = 10


@dataclass(frozen=True)
class Steps:
    """How far each centre has moved, alone and tracked; and which cuboids have a new id where an old one was."""

    single: list[float]
    tracked: list[float]
    renamed: list[Cuboid]
    seen: list[Cuboid]


class Steadiness:
    """Of confident cuboids that should stand still."""

    def __init__(self) -> None:
        self._recent: deque[list[Cuboid]] = deque([[]], maxlen=RECENT_FRAMES)
        self._tracked: list[Cuboid] = []

    def update(self, frame: Frame, scene: Scene, tracks: Tracks) -> Steps:
        if frame.fixed_from_camera is None:
            return Steps([], [], [], [])
        pose = frame.fixed_from_camera[:3, :3], frame.fixed_from_camera[:3, 3]
        seen = [c.transformed(*pose) for c in scene.cuboids if c.score >= CONFIDENT and not is_moving(c)]
        tracked = [cuboid for cuboid in tracks.cuboids if cuboid.id in {c.id for c in seen}]
        renamed = [cuboid for cuboid in seen if self._is_renamed(cuboid)]
        steps = Steps(_distances(self._recent[-1], seen), _distances(self._tracked, tracked), renamed, seen)
        self._recent.append(seen)
        self._tracked = tracked
        return steps

    def _is_renamed(self, cuboid: Cuboid) -> bool:
        alike = [other for frame in reversed(self._recent) for other in frame if other.label == cuboid.label]
        return all(other.id != cuboid.id for other in alike) and any(same_object(cuboid, other) for other in alike)


def _distances(before: Sequence[Cuboid], after: Sequence[Cuboid]) -> list[float]:
    return [math.dist(first.center, second.center) for first in before for second in after if first.id == second.id]
