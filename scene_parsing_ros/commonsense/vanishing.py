"""The top of the parse graph: the camera's roll, horizon and focal length, from lines in parallel families.

Vertical lines are one family. Each Manhattan frame adds two horizontal ones, and there may be several frames.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scene_parsing_ros.commonsense.evidence import Observed
from scene_parsing_ros.commonsense.graph import ParseGraph
from scene_parsing_ros.commonsense.least_squares import posterior_std, solve
from scene_parsing_ros.commonsense.nodes import HORIZON, LOG_FOCAL, ROLL, Node, Root, attributes
from scene_parsing_ros.commonsense.terms import Term
from scene_parsing_ros.geometry import Array, Camera, camera_from_level, unit

END_STD = 0.5  # pixels of a 640-pixel image, across a segment
BUILDING_STD = 0.006  # radians by which real edges miss their vanishing point
OUTLIER = 2.0  # standard deviations, beyond which a line stops pulling
LINE_WEIGHT = 0.8  # lines on one object err together
ROLL_STD, HORIZON_STD = 0.03, 0.045  # of the network's estimate
MAX_PITCH_SINE = 0.8
MIN_LINES = 6
MAX_FRAMES = 2
FRAME_COST = 6.0  # the energy that a further Manhattan frame must save; chance alone saves some
YAWS = np.arange(0, math.pi / 2, math.pi / 90)
SEARCH = np.array(list(itertools.product(np.linspace(-2, 2, 7), np.linspace(-3, 3, 9))))  # in standard deviations
LOG_FOCAL_STD = 0.35  # of photographs with no calibration
FOCAL_GUESSES = np.linspace(-0.8, 1.0, 13)
LEAST_FOCAL_STD = 0.05  # since the principal point and distortion are unknown too


@dataclass(frozen=True, eq=False)
class Sighting:
    """`directions` are the families', in the optical frame and `up` first. `families` has -1 for a line in none."""

    camera: Camera
    directions: Array
    families: Array
    log_focal_std: float = 0.0

    @property
    def up(self) -> Array:
        return self.directions[0]


class Converge(Term):
    """For each line, the angle by which it misses the nearest vanishing point. Far off, it no longer counts."""

    def __init__(self, root: Root, frames: Sequence[Node], ends: Array, pixel: float) -> None:
        super().__init__(attributes(root, ROLL, HORIZON, LOG_FOCAL) + [(frame, 0) for frame in frames])
        self._root, self._frames = root, frames
        middles, steps = ends.mean(1), ends[:, 1] - ends[:, 0]
        self._x, self._y = middles.T
        self._normals = np.cross(np.c_[middles, np.ones(len(ends))], np.c_[unit(steps), np.zeros(len(ends))]).T
        self._stds = np.hypot(BUILDING_STD, END_STD * pixel / np.hypot(*steps.T))

    def misses(self, points: Array) -> Array:
        """(..., lines) in standard deviations, for (..., 3) homogeneous vanishing points."""
        x, y, w = points[..., :1], points[..., 1:2], points[..., 2:]
        return points @ self._normals / (np.sqrt((x - self._x * w) ** 2 + (y - self._y * w) ** 2 + 1e-12) * self._stds)

    def present_misses(self) -> Array:
        return self.misses(_vanishing_points(self._root, [frame.values[0] for frame in self._frames]))

    def residuals(self) -> Sequence[float]:
        misses = self.present_misses()
        return list(_bounded(misses[np.abs(misses).argmin(0), np.arange(misses.shape[1])]).tolist())


def _bounded(misses: Array) -> Array:
    return LINE_WEIGHT * misses / np.sqrt(1 + (misses / OUTLIER) ** 2)


def _energies(misses: Array) -> Array:
    """Of coarse guesses, which are allowed larger misses."""
    return np.asarray((_bounded(misses / 1.5) ** 2).sum(-1) / 2)


def _directions(root: Root, yaws: Sequence[float] | Array) -> Array:
    """Up, then each yaw's direction, then each one's orthogonal."""
    roll, rise = root.values[ROLL], root.values[HORIZON] / math.exp(root.values[LOG_FOCAL])
    level = camera_from_level(np.array([math.sin(roll), -math.cos(roll), rise]))
    turns = np.concatenate([yaws, np.add(yaws, math.pi / 2)])[:, None]
    return np.vstack([level[:, 2], np.cos(turns) * level[:, 0] + np.sin(turns) * level[:, 1]])


def _vanishing_points(root: Root, yaws: Sequence[float] | Array) -> Array:
    return _directions(root, yaws) * (1, 1, math.exp(-root.values[LOG_FOCAL]))


def infer_camera(segments: Array, camera: Camera, up: Array, *, up_known: bool, focal_known: bool) -> Sighting:
    """`up` and `camera` are where the search starts, and with too few lines also where it ends."""
    focal_std = 0.0 if focal_known else LOG_FOCAL_STD
    if len(segments) < MIN_LINES or abs(up[2]) > MAX_PITCH_SINE:
        return Sighting(camera, up[None], np.full(len(segments), -1), focal_std)
    ends, pixel = (segments - (camera.cx, camera.cy)) / (camera.fx, camera.fy), 1 / camera.fx
    pixel *= max(math.sqrt(camera.width * camera.height / (640 * 480)), 1)
    looseness = 0.0 if up_known else 1.0 if focal_known else 1.5
    given = {
        ROLL: (math.atan2(up[0], -up[1]), ROLL_STD * looseness),
        HORIZON: (up[2] / math.hypot(up[0], up[1]), HORIZON_STD * looseness),
        LOG_FOCAL: (0.0, focal_std),
    }
    graphs = [_solved(given, guess, ends, pixel) for guess in ([0.0] if focal_known else FOCAL_GUESSES)]
    graph, lines = min(graphs, key=lambda pair: pair[0].energy() + FRAME_COST * len(pair[0].others))
    misses, zoom = np.abs(lines.present_misses()), math.exp(graph.root.values[LOG_FOCAL])
    if not focal_known:
        focal_std = math.hypot(posterior_std(graph, (graph.root, LOG_FOCAL)), LEAST_FOCAL_STD)
    directions = _directions(graph.root, [frame.values[0] for frame in graph.others])
    if up_known:
        directions[0] = up
    families = np.where(misses.min(0) < OUTLIER, misses.argmin(0), -1)
    return Sighting(replace(camera, fx=camera.fx * zoom, fy=camera.fy * zoom), directions, families, focal_std)


def _solved(
    given: dict[int, tuple[float, float]], log_focal: float, ends: Array, pixel: float
) -> tuple[ParseGraph, Converge]:
    """Bottom-up: the lines vote for the vertical vanishing point and then for frames, and least squares finishes."""
    root = Root.of("camera", given)
    lines = Converge(root, [], ends, pixel)
    rolls, horizons = (
        root.observed[i] + root.spread[i] * steps for i, steps in zip((ROLL, HORIZON), SEARCH.T, strict=True)
    )
    zeniths = np.column_stack([np.sin(rolls), -np.cos(rolls), horizons * math.exp(-2 * log_focal)])
    best = int(np.argmin(_energies(lines.misses(zeniths)) + (SEARCH**2).sum(1) / 2))
    root.values[ROLL], root.values[HORIZON], root.values[LOG_FOCAL] = rolls[best], horizons[best], log_focal
    misses = np.abs(lines.misses(_vanishing_points(root, YAWS)))
    explained, by_yaw = misses[0], np.minimum(*np.split(misses[1:], 2))
    frames: list[Node] = []
    while len(frames) < MAX_FRAMES:
        energies = _energies(np.minimum(explained, by_yaw))
        best = int(energies.argmin())
        if np.median(energies) - energies[best] < FRAME_COST * (0.3 + 0.7 * len(frames)):
            break
        frames.append(Node(f"frame_{len(frames)}", "Manhattan frame", (YAWS[best],), (math.pi,)))
        explained = np.minimum(explained, by_yaw[best])
    lines = Converge(root, frames, ends, pixel)
    priors = [Observed(root, (ROLL, HORIZON, LOG_FOCAL)), *(Observed(frame, (0,)) for frame in frames)]
    graph = ParseGraph(root, others=frames, terms=[*priors, lines])
    solve(graph)
    return graph, lines
