"""A Bullet world of boxes and planes."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import shapely

from scene_parsing_ros.geometry import Array, Cuboid, Plane


@contextmanager
def _silenced_stderr() -> Iterator[None]:
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


with _silenced_stderr():  # it prints its build time
    import pybullet

GRAVITY = 9.81
STEPS_PER_SECOND = 240
WALL_THICKNESS = 0.1
WALL_SETBACK = 0.002  # so that a box which only touches a wall is not pushed


class World:
    """One connection, emptied for each scene. It serves one thread at a time."""

    def __init__(self) -> None:
        self._client = {"physicsClientId": pybullet.connect(pybullet.DIRECT)}
        self._vertices: list[list[float]] = []
        self._rows: defaultdict[int, list[float]] = defaultdict(list)

    def __del__(self, disconnect: Any = pybullet.disconnect) -> None:
        disconnect(**self._client)

    def reset(self, floor: Plane) -> None:
        """Start again with only an endless floor, and gravity against its normal."""
        pybullet.resetSimulation(**self._client)
        pybullet.setGravity(*(-GRAVITY * floor.normal), **self._client)
        self._add_endless(floor.normal, floor.offset)

    def add_wall(self, wall: Plane) -> None:
        """A slab behind the polygon, or an endless plane if there is none."""
        if len(wall.polygon) < 3:
            self._add_endless(wall.normal, wall.offset + WALL_SETBACK)
            return
        basis = wall.basis
        outline = shapely.make_valid(shapely.Polygon(wall.polygon @ basis), method="structure", keep_collapsed=False)
        if outline.is_empty:
            return
        convex = outline.area > 0.999 * outline.convex_hull.area
        for piece in [outline] if convex else shapely.get_parts(shapely.constrained_delaunay_triangles(outline)):
            face = shapely.get_coordinates(piece)[:-1] @ basis.T - (wall.offset + WALL_SETBACK) * wall.normal
            vertices = self._in_reused_lists(np.concatenate([face, face - WALL_THICKNESS * wall.normal]))
            self._add(0, {"shapeType": pybullet.GEOM_MESH, "vertices": vertices}, np.zeros(3))

    def add_box(self, cuboid: Cuboid, *, fixed: bool = False) -> int:
        """All boxes have the same mass and friction, as in the paper."""
        shape = {"shapeType": pybullet.GEOM_BOX, "halfExtents": cuboid.size / 2}
        return self._add(0 if fixed else 1, shape, cuboid.center, cuboid.orientation)

    def let_overlap(self, first: int, second: int) -> None:
        pybullet.setCollisionFilterPair(first, second, -1, -1, False, **self._client)

    def run(self, steps: int) -> None:
        for _ in range(steps):
            pybullet.stepSimulation(**self._client)

    def poses(self, bodies: Sequence[int]) -> tuple[Array, Array]:
        """(N, 3) positions and (N, 4) quaternions."""
        poses = [pybullet.getBasePositionAndOrientation(body, **self._client) for body in bodies]
        return np.array([position for position, _ in poses]), np.array([orientation for _, orientation in poses])

    def _in_reused_lists(self, vertices: Array) -> list[list[float]]:
        """pybullet never releases a mesh's list of vertices, nor its rows. New ones would leak with every wall."""
        self._vertices[:] = [self._rows[index] for index in range(len(vertices))]
        for row, vertex in zip(self._vertices, vertices.tolist(), strict=True):
            row[:] = vertex
        return self._vertices

    def _add_endless(self, normal: Array, offset: float) -> None:
        self._add(0, {"shapeType": pybullet.GEOM_PLANE, "planeNormal": normal}, -offset * normal)

    def _add(self, mass: float, shape: dict[str, Any], position: Array, orientation: Any = (0, 0, 0, 1)) -> int:
        collider = pybullet.createCollisionShape(**shape, **self._client)
        pose = {"basePosition": position, "baseOrientation": orientation}
        return int(pybullet.createMultiBody(mass, collider, useMaximalCoordinates=True, **pose, **self._client))
