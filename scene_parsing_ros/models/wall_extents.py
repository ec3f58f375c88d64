"""How wide each wall is: the run of bearings over which it explains more cells than it hides."""

import numpy as np

from scene_parsing_ros.geometry import Array, Plane
from scene_parsing_ros.geometry.outlines import along, meet_at_corners, upright_rectangle
from scene_parsing_ros.models.cells import CELL_MARGIN, MAX_RANGE, MIN_CELLS, Cells

BEARING_STEP = 0.015  # radians, about one cell
MEASURED_TOLERANCE, ESTIMATED_TOLERANCE = 0.05, 0.12  # relative depth
HIDING_COST = 0.5
LEAST_ROOM_HEIGHT = 2.4


def outline_walls(walls: list[Plane], levels: list[Plane], wall_cells: Cells, level_cells: Cells) -> list[Plane]:
    """Rectangles from the floor up, from left to right. A wall that adds nothing to the ones before it is dropped.

    `levels` are the floor and any ceiling, and `level_cells` are theirs. All is in the level frame.
    """
    if not walls:
        return []
    points = np.concatenate([wall_cells.points, level_cells.points])
    is_wall = np.arange(len(points)) < len(wall_cells)
    measured = np.concatenate([wall_cells.measured, level_cells.measured])
    tolerance = np.where(measured, MEASURED_TOLERANCE, ESTIMATED_TOLERANCE)
    bins = (np.arctan2(points[:, 1], points[:, 0]) / BEARING_STEP + np.pi / BEARING_STEP).astype(int)
    # A depth buffer, in multiples of each cell's own depth, and how well its front surface explains the cell.
    nearest = np.min([plane.depth_along(points) for plane in levels], axis=0)
    quality = np.where(is_wall, 0.0, 1.0)
    kept = []
    for wall in walls:
        depth = wall.depth_along(points)
        error = np.log(depth) / tolerance
        fit, in_front = is_wall * np.exp(-(error**2)), depth < nearest
        gains = in_front * (fit - quality) - HIDING_COST * (is_wall & (error < -2))
        first, last, gain = _best_run(np.bincount(bins, gains))
        shown = in_front & (bins >= first) & (bins <= last)
        own = shown & (fit > 0.1)
        if gain > MIN_CELLS / 2 and own.any():
            nearest[shown], quality[shown] = depth[shown], fit[shown]
            kept.append((-(first + last), wall, (points[own] * depth[own, None]).clip(-MAX_RANGE, MAX_RANGE)))
    kept.sort(key=lambda entry: entry[0])

    bottom = -levels[0].offset
    ordered, spans, tops = [], [], []
    for _, wall, seen in kept:
        positions, margin = seen @ along(wall), CELL_MARGIN * np.linalg.norm(seen, axis=1).mean()
        ordered.append(wall)
        spans.append([positions.min() - margin, positions.max() + margin])
        tops.append(max(levels[1].offset if levels[1:] else bottom + LEAST_ROOM_HEIGHT, seen[:, 2].max() + margin))
    met = meet_at_corners(ordered, np.reshape(spans, (-1, 2)))
    return [upright_rectangle(wall, span, bottom, top) for wall, span, top in zip(ordered, met, tops, strict=True)]


def _best_run(gains: Array) -> tuple[int, int, float]:
    """The first and last index of the run with the greatest sum, and that sum."""
    sums = np.concatenate([[0], gains.cumsum()])
    end = int((sums - np.minimum.accumulate(sums)).argmax())
    start = int(sums[: end + 1].argmin())
    return start, end - 1, float(sums[end] - sums[start])
