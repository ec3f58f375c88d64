"""A person or a vehicle over time: a Kalman filter with constant velocity over the ground."""

import math
from dataclasses import replace

import numpy as np

from scene_parsing_ros.geometry import Cuboid
from scene_parsing_ros.tracking.cuboid_track import GATE_SHARE_OF_SIZE, GATE_STDS, MIN_STD, CuboidTrack, is_moving
from scene_parsing_ros.tracking.view import View

PERSON, VEHICLE = (1.5, 2.0), (10.0, 4.0)  # standard deviations of speed at first sight, and of acceleration
LIFETIME_NS = 10**9


class MovingTrack(CuboidTrack):
    """Its size is a mean, as for furniture. Its heading is the latest, and it is soon forgotten when it is not seen."""

    lifetime_ns = LIFETIME_NS

    def __init__(self, id_: str, first: Cuboid) -> None:
        super().__init__(id_, first)
        speed, self._acceleration = PERSON if first.label == "person" else VEHICLE
        self._state = np.array([first.center[:2], (0.0, 0.0)])  # position and velocity, which share one covariance
        self._covariance = np.diag([1e6, speed**2])

    def advance(self, seconds: float) -> None:
        step, push = np.array([[1, seconds], [0, 1]]), self._acceleration * np.array([seconds**2 / 2, seconds])
        self._state, self._covariance = step @ self._state, step @ self._covariance @ step.T + np.outer(push, push)
        self.shape = replace(self.shape, center=np.append(self._state[0], self.shape.center[2]))

    def mismatch(self, seen: Cuboid, view: View) -> float:
        if (seen.label == "person") != (self.shape.label == "person") or not is_moving(seen):
            return math.inf
        std = math.sqrt(self._covariance[0, 0] + seen.position_std**2)
        return math.dist(self._state[0], seen.center[:2]) / (GATE_STDS * std + GATE_SHARE_OF_SIZE * max(seen.size[:2]))

    def _absorb(self, seen: Cuboid, view: View) -> None:
        super()._absorb(seen, view)
        gain = self._covariance[0] / (self._covariance[0, 0] + max(seen.position_std, MIN_STD) ** 2)
        self._state = self._state + np.outer(gain, seen.center[:2] - self._state[0])
        self._covariance = self._covariance - np.outer(gain, self._covariance[0])
        size = self.shape.size
        size = size if (size[0] > size[1]) == (seen.size[0] > seen.size[1]) else size[[1, 0, 2]]
        center = np.append(self._state[0], seen.center[2] + (size[2] - seen.size[2]) / 2)
        self.shape = replace(
            self.shape, center=center, size=size, rotation=seen.rotation, position_std=seen.position_std
        )
