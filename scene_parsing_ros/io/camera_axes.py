"""Notices images that are stamped with an x-forward frame, such as `camera_link`, in place of an optical one."""

from collections.abc import Callable

import numpy as np

from scene_parsing_ros.geometry import Array, Frame
from scene_parsing_ros.geometry.transforms import BODY_FROM_OPTICAL

UpEstimator = Callable[[Frame], Array]

DECIDING_LEAD = 3  # images
MIN_UPRIGHTNESS, MAX_ROLL = 0.15, 0.5  # sines
MIN_AGREEMENT = 0.8  # cosine


def assume_upright(frame: Frame) -> Array:
    return np.array([0.0, -1.0, 0.0])


class AxesJudge:
    """Reads TF's up both ways, and takes the reading that agrees with the up that is seen in the image."""

    def __init__(self, estimate_up: UpEstimator) -> None:
        self._estimate_up = estimate_up
        self._frame_id: str | None = None
        self._lead = 0

    def is_x_forward(self, frame: Frame, up: Array | None) -> bool:
        """`up` is in the frame that the image is stamped with. The image is asked only until the matter is settled."""
        if frame.frame_id != self._frame_id:
            self._frame_id, self._lead = frame.frame_id, 0
        if up is None:
            return self._lead > 0
        if_x_forward = up @ BODY_FROM_OPTICAL
        conceivable = -if_x_forward[1] > MIN_UPRIGHTNESS and abs(if_x_forward[0]) < MAX_ROLL
        if abs(self._lead) < DECIDING_LEAD:
            if conceivable:
                seen = self._estimate_up(frame)
                self._lead += 1 if seen @ if_x_forward > max(seen @ up, MIN_AGREEMENT) else -1
            else:
                self._lead -= 1
        return self._lead > 0
