"""The surface head's cells as points, for fitting planes."""

from dataclasses import dataclass

import numpy as np

from scene_parsing_ros.geometry import Array, Mask, Plane

MIN_CELLS = 16
MAX_RANGE = 80.0
CELL_MARGIN = 0.02  # of the range: about one cell, so that polygons reach the image's edge


@dataclass(frozen=True, eq=False)
class Cells:
    """Some of an image's cells, in the level frame."""

    points: Array
    normals: Array
    measured: Mask

    def __getitem__(self, chosen: Array) -> "Cells":
        return Cells(self.points[chosen], self.normals[chosen], self.measured[chosen])

    def __len__(self) -> int:
        return len(self.points)

    @property
    def best(self) -> "Cells":
        """Those that a sensor measured, if there are enough; otherwise all."""
        return self[self.measured] if self.measured.sum() >= MIN_CELLS else self

    def seen_on(self, plane: Plane) -> Array:
        """Where the cells' rays meet the plane, kept near their own depth since grazing rays run far."""
        limit = MAX_RANGE / np.linalg.norm(self.points, axis=1)
        return self.points * np.minimum(plane.depth_along(self.points).clip(0.7, 1.4), limit)[:, None]
