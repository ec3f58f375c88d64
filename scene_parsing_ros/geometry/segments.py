"""An image's straight edges. OpenCV's own detector would take a third of the whole parse."""

import cv2
import numpy as np

from scene_parsing_ros.geometry.arrays import Array, Pixels

WORKING_PIXELS = 640 * 480
EDGE_THRESHOLDS = (30, 70)
MIN_LENGTH, MAX_BEND = 10, 1.1  # pixels at half the working size, where edges are found
MAX_ROUGHNESS = 0.5  # working pixels
PROBES = np.linspace(-0.42, 0.42, 12, dtype=np.float32)  # along a segment, in its lengths
ACROSS = np.arange(-3.5, 4, dtype=np.float32)


def line_segments(image: Pixels, limit: int) -> Array:
    """(N, 2, 2): the two ends of the longest ones, in pixels."""
    height, width = image.shape[:2]
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    while grey.size > 3 * WORKING_PIXELS and min(grey.shape) > 1:
        grey = cv2.resize(grey, (grey.shape[1] // 2, grey.shape[0] // 2), interpolation=cv2.INTER_AREA)
    if (zoom := (WORKING_PIXELS / grey.size) ** 0.5) < 1 and min(grey.shape) * zoom > 1:
        grey = cv2.resize(grey, None, fx=zoom, fy=zoom)
    rough = 2 * _straight_runs(cv2.Canny(cv2.pyrDown(grey), *EDGE_THRESHOLDS))[: 2 * limit]
    ends = _refitted(grey, rough)[:limit] if len(rough) else rough
    return (ends + 0.5) * (width / grey.shape[1], height / grey.shape[0]) - 0.5


def _straight_runs(edges: Array) -> Array:
    """The longest first. A contour runs along each edge and back, so only one direction is kept."""
    contours, _ = cv2.findContours(edges, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    corners = [cv2.approxPolyDP(contour, MAX_BEND, True) for contour in contours if len(contour) > 2 * MIN_LENGTH]
    if not corners:
        return np.zeros((0, 2, 2))
    starts, counts = np.concatenate(corners).reshape(-1, 2), np.array([len(part) for part in corners])
    following = np.arange(len(starts)) + 1
    following[counts.cumsum() - 1] -= counts
    steps = starts[following] - starts
    lengths = np.hypot(*steps.T) * (steps @ (2, 3) > 0)
    longest = np.argsort(-lengths)[: np.count_nonzero(lengths >= MIN_LENGTH)]
    return np.stack([starts, starts[following]], 1)[longest].astype(np.float32)


def _refitted(grey: Array, ends: Array) -> Array:
    """To a fraction of a pixel, by the steepest point across each of several probes. Ragged ones are dropped."""
    middles, steps = ends.mean(1), ends[:, 1] - ends[:, 0]
    normals = steps[:, ::-1] * np.array([-1, 1], np.float32) / np.hypot(*steps.T)[:, None]
    probes = middles[:, None, None] + PROBES[:, None, None] * steps[:, None, None]
    places = (probes + ACROSS[:, None] * normals[:, None, None]).reshape(-1, len(ACROSS), 2)
    profiles = cv2.remap(grey, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    slopes = np.diff(profiles.astype(np.float32)).reshape(len(ends), len(PROBES), -1)
    weights = (slopes * np.sign(slopes[..., 2:5].sum((1, 2), keepdims=True))).clip(min=0) ** 3 + 1e-3
    offsets = weights @ (ACROSS[1:] - 0.5) / weights.sum(2)
    shift, turn = offsets.mean(1, keepdims=True), offsets @ PROBES[:, None] / (PROBES @ PROBES)
    smooth = (offsets - shift - turn * PROBES).std(1) < MAX_ROUGHNESS
    return (ends + (shift + turn * np.array([-0.5, 0.5]))[..., None] * normals[:, None])[smooth].astype(float)
