"""Cuboids as points for a costmap, and the points that have stopped being obstacles."""

from collections.abc import Iterable

import numpy as np

from scene_parsing_ros.geometry import Array, Cuboid

SPACING = 0.035  # a 5 cm costmap cell holds a point however it is turned
HEIGHT_STEP = 0.3
INSET = 0.05  # of the height, so that the lowest points are above a costmap's floor
MAX_RANGE = 10.0
STILL_OCCUPIED = np.iinfo(np.int64).max
MAX_CELLS_A_SIDE = 600
CLEARING_NS = 5 * 10**9  # a costmap takes only the latest cloud, and may update just once a second


class Obstacles:
    """Points lie on one lattice of a frame whose z is up, so a cell is cleared at the point where it was marked."""

    def __init__(self) -> None:
        self._cells = np.zeros(0, complex)  # x + iy, in steps of the lattice
        self._heights, self._stamps = np.zeros(0), np.zeros(0, np.int64)

    def update(self, cuboids: Iterable[Cuboid], camera: Array, stamp_ns: int) -> tuple[Array, Array]:
        """(N, 3) points that fill the upright cuboids near the camera; and one for each cell that was lately left."""
        filled = [_fill(c) for c in cuboids if np.linalg.norm(c.center - camera) < MAX_RANGE]
        points = np.concatenate([np.zeros((0, 3)), *(layer for layers in filled for layer in layers)])
        middles = np.concatenate([np.zeros((0, 3)), *(layers[len(layers) // 2] for layers in filled)])
        cells, first = np.unique(middles[:, 0] + 1j * middles[:, 1], return_index=True)
        # A cell's seconds start with the first cloud that lacks it, or again if time has jumped back.
        self._stamps = np.minimum(self._stamps, stamp_ns)
        left = ~np.isin(self._cells, cells) & (stamp_ns - self._stamps <= CLEARING_NS)
        vacated = np.column_stack([self._cells.real, self._cells.imag, self._heights])[left]
        self._cells, self._heights = np.r_[cells, self._cells[left]], np.r_[middles[first, 2], self._heights[left]]
        self._stamps = np.r_[np.full(len(cells), STILL_OCCUPIED), self._stamps[left]]
        return points * (SPACING, SPACING, 1), vacated * (SPACING, SPACING, 1)


def _fill(cuboid: Cuboid) -> Array:
    """(layers, N, 3), with x and y in steps of the lattice."""
    corners = cuboid.corners[:, :2] / SPACING
    low, high = np.floor(corners.min(0)), np.ceil(corners.max(0))
    xs, ys = (np.arange(low[axis], min(high[axis], low[axis] + MAX_CELLS_A_SIDE) + 1) + 0.5 for axis in (0, 1))
    cells = np.stack(np.meshgrid(xs, ys), -1).reshape(-1, 2)
    local = (cells * SPACING - cuboid.center[:2]) @ cuboid.rotation[:2, :2]
    cells = cells[(np.abs(local) <= np.maximum(cuboid.size[:2], SPACING) / 2).all(1)]
    shares = np.linspace(INSET - 0.5, 0.5 - INSET, 2 + int(cuboid.size[2] / HEIGHT_STEP))
    return np.array(
        [np.column_stack([cells, np.full(len(cells), z)]) for z in cuboid.center[2] + shares * cuboid.size[2]]
    )
