"""One object over time."""

import itertools
import math
from collections import defaultdict

import numpy as np

from scene_parsing_ros.geometry import Array, Cuboid, yaw_rotation
from scene_parsing_ros.geometry.iou import same_object
from scene_parsing_ros.geometry.labels import MOVING_LABELS
from scene_parsing_ros.tracking.track import MEMORY, Track, WeightedMean
from scene_parsing_ros.tracking.view import View

QUARTER = math.pi / 2
MIN_STD = 0.02
GATE_STDS = 2.5
GATE_SHARE_OF_SIZE = 0.3
OTHER_LABEL_MISMATCH = 0.9  # so that a track of the same label is preferred
SHARED_ERROR = 0.6  # of an observation's variance; other views of the object repeat it, so it does not average out
PLAIN_VIEW_SHARE = 0.7
PROBES = np.array(list(itertools.product((-0.33, 0, 0.33), repeat=3)))  # in its own axes and sizes


def is_moving(cuboid: Cuboid) -> bool:
    return cuboid.label in MOVING_LABELS


class CuboidTrack(Track[Cuboid]):
    """Centre, size and axes are means. The label and the front go by vote, since their errors are jumps."""

    def __init__(self, id_: str, first: Cuboid) -> None:
        super().__init__(id_)
        self.shape = first
        self._mean = WeightedMean(np.r_[first.center, np.log(first.size), _yaw_of(first), first.score])
        self._labels: dict[str, float] = defaultdict(float)
        self._fronts = np.zeros(4)

    @property
    def middle(self) -> Array:
        return self.shape.center

    def mismatch(self, seen: Cuboid, view: View) -> float:
        if is_moving(seen):
            return math.inf
        own = self.shape
        gate = GATE_STDS * math.hypot(own.position_std, seen.position_std) + GATE_SHARE_OF_SIZE * max(own.size[:2])
        apart = math.dist(own.center, seen.center) / gate
        if apart >= 1 or seen.label == own.label:
            return apart
        return OTHER_LABEL_MISMATCH if same_object(own, seen) else math.inf

    def repeats(self, other: Cuboid, view: View) -> bool:
        near = math.dist(self.shape.center, other.center) < max(other.size)
        return near and is_moving(self.shape) == is_moving(other) and same_object(self.shape, other)

    def _absorb(self, seen: Cuboid, view: View) -> None:
        std, yaw = max(seen.position_std, MIN_STD), _yaw_of(seen)
        quarters = round((yaw - self._mean.value[6]) / QUARTER)
        log_size = np.log(_turned(seen.size, quarters))
        self._mean.add(np.r_[seen.center, log_size, yaw - quarters * QUARTER, seen.score], std)
        self._fronts *= MEMORY
        self._fronts[quarters % 4] += std**-2
        for label in self._labels:
            self._labels[label] *= MEMORY
        self._labels[seen.label] += seen.score

        center, log_size, (axes, score) = np.split(self._mean.value, [3, 6])
        front = int(self._fronts.argmax())
        self.shape = Cuboid(
            label=max(self._labels, key=self._labels.__getitem__),
            center=center,
            size=_turned(np.exp(log_size), front),
            rotation=yaw_rotation(axes + front * QUARTER),
            id=self.id,
            score=float(score),
            position_std=self._mean.typical_std * math.sqrt(SHARED_ERROR + (1 - SHARED_ERROR) / self._mean.count),
            stable=seen.stable,
            support=seen.support,
        )

    def _in_plain_view(self, view: View) -> bool:
        own = self.shape
        slack = float(np.linalg.norm(own.size[:2])) / 2 + 2 * own.position_std  # it must not hide itself
        return bool(view.sees(own.center + (PROBES * own.size) @ own.rotation.T, slack).mean() > PLAIN_VIEW_SHARE)


def _yaw_of(cuboid: Cuboid) -> float:
    return math.atan2(cuboid.rotation[1, 0], cuboid.rotation[0, 0])


def _turned(size: Array, quarters: int) -> Array:
    return size[[1, 0, 2]] if quarters % 2 else size
