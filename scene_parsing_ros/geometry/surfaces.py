"""What rays from the camera meet first."""

from collections.abc import Sequence

import numpy as np
import shapely

from scene_parsing_ros.geometry.arrays import Array
from scene_parsing_ros.geometry.cuboid import Cuboid
from scene_parsing_ros.geometry.plane import Plane


def nearest_surfaces(rays: Array, planes: Sequence[Plane], cuboids: Sequence[Cuboid] = ()) -> tuple[Array, Array]:
    """For (N, 3) rays: the multiple of each that reaches a polygon or a box, or infinity; and that thing's label."""
    nearest, labels = np.full(len(rays), np.inf), np.full(len(rays), "", object)
    for plane in (plane for plane in planes if len(plane.polygon) >= 3):
        depth, basis = plane.depth_along(rays), plane.basis
        closer = np.flatnonzero(depth < nearest)
        hit = closer[
            shapely.contains_xy(shapely.Polygon(plane.polygon @ basis), rays[closer] * depth[closer, None] @ basis)
        ]
        nearest[hit], labels[hit] = depth[hit], plane.label
    for cuboid in cuboids:
        depth = cuboid.depth_along(rays)
        hit = np.flatnonzero(depth < nearest)
        nearest[hit], labels[hit] = depth[hit], cuboid.label
    return nearest, labels
