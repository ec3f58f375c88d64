"""A bounded, varied choice of frames, in memory."""

import math
import threading
import time
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.spatial.distance import pdist, squareform

from scene_parsing_ros.geometry import Array, Frame
from scene_parsing_ros.geometry.depth import resample, zero_holes
from scene_parsing_ros.geometry.upright import turned_upright
from scene_parsing_ros.models.backbone import fit_to_tokens
from scene_parsing_ros.models.observation import cell_camera

CAPACITY = 200  # about 95 MB
THUMBNAIL = (16, 12)
SAME_VIEW = 0.15  # between thumbnails of unit contrast, as a root mean square
LEAST_CONTRAST = 8.0  # grey levels, so that the noise of a dark picture is not taken for change


@dataclass(frozen=True, eq=False)
class _Entry:
    frame: Frame
    thumbnail: Array
    added: float


class FrameBuffer:
    """A frame like one that is kept adds nothing. When it is full, the older of the two most alike goes."""

    def __init__(self, capacity: int = CAPACITY, max_age_seconds: float = math.inf) -> None:
        self._capacity, self._max_age = capacity, max_age_seconds
        self._entries: list[_Entry] = []
        self._lock = threading.Lock()

    def add(self, frame: Frame) -> None:
        step = max(frame.camera.width // (4 * THUMBNAIL[0]), 1)
        small = cv2.resize(frame.image[::step, ::step], THUMBNAIL, interpolation=cv2.INTER_AREA).mean(2).ravel()
        thumbnail = (small - small.mean()) / max(small.std(), LEAST_CONTRAST) / math.sqrt(small.size)
        with self._lock:
            entries = self._entries = self._recent()
            if entries and np.linalg.norm([e.thumbnail for e in entries] - thumbnail, axis=1).min() < SAME_VIEW:
                return
            entries.append(_Entry(_reduced(frame), thumbnail, time.monotonic()))
            if len(entries) > self._capacity:
                distances = squareform(pdist([entry.thumbnail for entry in entries]))
                np.fill_diagonal(distances, np.inf)
                del entries[int(distances.min(1).argmin())]

    def frames(self) -> list[Frame]:
        """Oldest first; upright, and at the networks' resolution."""
        with self._lock:
            return [entry.frame for entry in self._recent()]

    def _recent(self) -> list[_Entry]:
        oldest = time.monotonic() - self._max_age
        return [entry for entry in self._entries if entry.added > oldest]


def _reduced(frame: Frame) -> Frame:
    frame, _ = turned_upright(frame)
    image, cells = fit_to_tokens(frame.image), cell_camera(frame.camera)
    depth = None if frame.depth is None else zero_holes(resample(frame.depth, cells.width, cells.height))
    return replace(frame, image=image, camera=frame.camera.resized(image.shape[1], image.shape[0]), depth=depth)
