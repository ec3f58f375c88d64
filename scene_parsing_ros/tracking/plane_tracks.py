"""Walls, floors and ceilings over time. Their polygons grow with what has been seen of them."""

import math
from dataclasses import replace

import numpy as np
import shapely

from scene_parsing_ros.geometry import Array, Plane
from scene_parsing_ros.geometry.labels import FLOOR_LABELS
from scene_parsing_ros.geometry.outlines import along, level_hull, upright_rectangle
from scene_parsing_ros.tracking.track import Track, WeightedMean
from scene_parsing_ros.tracking.view import View

STD_PER_METRE = {"depth": 0.02, "mount": 0.06, "monocular": 0.08}  # of range
MIN_STD = 0.03
GATE_STDS = 3.0
MAX_TURN = math.radians(25)
MAX_GAP = 0.5  # metres along a wall, between two parts of it
GROWTH, RETREAT = 0.5, 0.15  # the share of the way that a wall's edge moves to where it is seen
PLAIN_VIEW_SHARE = 0.6
PROBES = np.linspace(0.1, 0.9, 7)[:, None]
OUTLINE_TOLERANCE = 0.05


def _std(point: Array, view: View) -> float:
    return MIN_STD + STD_PER_METRE[view.scene.scale_source] * view.range_of(point)


def plane_track(id_: str, first: Plane) -> Track[Plane]:
    return WallTrack(id_, first) if abs(first.normal[2]) < 0.5 else LevelTrack(id_, first)


class WallTrack(Track[Plane]):
    def __init__(self, id_: str, first: Plane) -> None:
        super().__init__(id_)
        self.shape = replace(first, id=id_)
        self._mean = WeightedMean(np.r_[first.polygon.mean(0), first.normal, first.score])

    @property
    def middle(self) -> Array:
        return self.shape.polygon.mean(0)

    def mismatch(self, seen: Plane, view: View) -> float:
        own = self.shape
        if seen.label != own.label or seen.normal @ own.normal < math.cos(MAX_TURN):
            return math.inf
        (start, end), (seen_start, seen_end) = (_extents(wall.polygon, own)[:, 0] for wall in (own, seen))
        if max(start - seen_end, seen_start - end) > MAX_GAP:
            return math.inf
        middle = seen.polygon.mean(0)
        return abs(float(own.distance(middle))) / (GATE_STDS * _std(middle, view))

    def repeats(self, other: Plane, view: View) -> bool:
        return self.mismatch(other, view) < 0.5

    def _absorb(self, seen: Plane, view: View) -> None:
        middle = seen.polygon.mean(0)
        self._mean.add(np.r_[middle, seen.normal, seen.score], _std(middle, view))
        anchor, (x, y, _), (score,) = np.split(self._mean.value, [3, 6])
        normal = np.array([x, y, 0]) / math.hypot(x, y)
        wall = replace(self.shape, normal=normal, offset=-float(normal @ anchor), score=float(score))
        known, found = _extents(wall.polygon, wall), _extents(seen.polygon, wall)
        # An end that is in plain view, and is not where the wall is seen to end, was put too far out.
        ends = known[:, :1] * along(wall) - wall.offset * normal + [0, 0, middle[2]]
        inward = np.column_stack([RETREAT * view.sees(ends, GATE_STDS * _std(middle, view)), np.zeros(2)])
        outward = (found - known) * [[-1], [1]] > 0
        rates = np.where(outward, GROWTH, inward)
        rates[0, 1] = RETREAT  # its foot is on the floor, whether in view or not
        (start, bottom), (end, top) = known + rates * (found - known)
        self.shape = upright_rectangle(wall, (start, end), bottom, top)

    def _in_plain_view(self, view: View) -> bool:
        low_start, low_end, high_end, high_start = self.shape.polygon
        probes = (1 - PROBES) * (low_start + high_start) / 2 + PROBES * (low_end + high_end) / 2
        faces_camera = self.shape.distance(view.position) > 0
        return bool(faces_camera and view.sees(probes, _std(self.middle, view)).mean() > PLAIN_VIEW_SHARE)


def _extents(polygon: Array, wall: Plane) -> Array:
    """(2, 2): the least and the greatest of the position along the wall and of the height."""
    coordinates = np.column_stack([polygon @ along(wall), polygon[:, 2]])
    return np.array([coordinates.min(0), coordinates.max(0)])


class LevelTrack(Track[Plane]):
    """There is one floor, which follows the robot up a ramp. Ceilings at different heights are different."""

    def __init__(self, id_: str, first: Plane) -> None:
        super().__init__(id_)
        self.shape = replace(first, id=id_, normal=np.array([0, 0, np.sign(first.normal[2])]))
        self._mean = WeightedMean(np.zeros(2))

    @property
    def middle(self) -> Array:
        return self.shape.polygon.mean(0)

    def mismatch(self, seen: Plane, view: View) -> float:
        if seen.label != self.shape.label:
            return math.inf
        middle = seen.polygon.mean(0)
        return 0.0 if seen.label in FLOOR_LABELS else abs(middle[2] - self.middle[2]) / (GATE_STDS * _std(middle, view))

    def repeats(self, other: Plane, view: View) -> bool:
        return self.mismatch(other, view) < 0.5

    def _absorb(self, seen: Plane, view: View) -> None:
        middle = seen.polygon.mean(0)
        self._mean.add(np.array([middle[2], seen.score]), _std(middle, view))
        level, score = self._mean.value.tolist()
        hull = shapely.multipoints(np.concatenate([self.shape.polygon, seen.polygon])[:, :2]).convex_hull
        outline = shapely.get_coordinates(hull.simplify(OUTLINE_TOLERANCE))
        self.shape = level_hull(replace(self.shape, offset=-level * self.shape.normal[2], score=score), outline)

    def _in_plain_view(self, view: View) -> bool:
        probes = (self.shape.polygon + self.middle) / 2
        return bool(view.sees(probes, _std(self.middle, view)).mean() > PLAIN_VIEW_SHARE)
