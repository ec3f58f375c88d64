"""A parsed frame, placed in the fixed frame: where its camera was, and what it could see."""

from dataclasses import dataclass

import numpy as np

from scene_parsing_ros.geometry import Array, Mask, Plane, Scene
from scene_parsing_ros.geometry.labels import WALL_LABELS

NEAREST = 0.2  # metres along the optical axis
BORDER = 0.02  # of the image


@dataclass(frozen=True, eq=False)
class View:
    """`scene` and `depth` are in the optical frame. Every argument is in the fixed frame."""

    scene: Scene
    depth: Array | None
    fixed_from_camera: Array

    @property
    def position(self) -> Array:
        return self.fixed_from_camera[:3, 3]

    def range_of(self, point: Array) -> float:
        return float(np.linalg.norm(point - self.position))

    def sees(self, points: Array, slack: float) -> Mask:
        """Whether each point is in the image with nothing in the way, but for the last `slack` metres."""
        optical, camera = (points - self.position) @ self.fixed_from_camera[:3, :3], self.scene.camera
        seen = optical[:, 2] > NEAREST
        shares = (camera.project(optical[seen]) + 0.5) / (camera.width, camera.height)
        inside = ((shares > BORDER) & (shares < 1 - BORDER)).all(1)
        seen[seen] = inside
        if seen.any():
            ranges = np.linalg.norm(optical[seen], axis=1, keepdims=True)
            seen[seen] = self._reaches(optical[seen] * (1 - slack / ranges).clip(min=0.01), shares[inside])
        return seen

    def _reaches(self, ends: Array, shares: Array) -> Mask:
        """By measured depth where there is some, and otherwise by the scene's own cuboids and walls."""
        blocked = np.zeros(len(ends), bool)
        for cuboid in self.scene.cuboids:
            blocked |= cuboid.depth_along(ends) < 1
        for plane in self.scene.planes:
            if plane.label in WALL_LABELS:
                blocked |= _crosses_wall(ends, plane)
        if self.depth is None:
            return ~blocked
        columns, rows = (shares * self.depth.shape[::-1]).astype(int).T
        measured = self.depth[rows, columns]
        return np.where(np.isfinite(measured) & (measured > 0), measured > ends[:, 2], ~blocked)


def _crosses_wall(ends: Array, wall: Plane) -> Mask:
    shares, basis = wall.depth_along(ends), wall.basis
    hits, corners = (ends * shares.clip(max=1)[:, None]) @ basis, wall.polygon @ basis
    return np.asarray((shares < 1) & ((hits > corners.min(0)) & (hits < corners.max(0))).all(1))
