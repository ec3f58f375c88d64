"""A scene as boxes in a world whose z is up, with the floor at z = 0 beneath the camera."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from scene_parsing_ros.commonsense.knowledge import Knowledge
from scene_parsing_ros.geometry import CONFIDENT, Array, Cuboid, Plane, Scene, camera_from_level, yaw_rotation
from scene_parsing_ros.geometry.iou import shared_volume
from scene_parsing_ros.geometry.labels import FLOOR_LABELS, WALL_LABELS
from scene_parsing_ros.geometry.plane import floor_of
from scene_parsing_ros.physics.world import WALL_SETBACK, WALL_THICKNESS

TOUCHING = 1e-5  # cubic metres
FLOOR_MARGIN = 1.0


@dataclass(frozen=True, eq=False)
class Body:
    """Boxes that move as one. What is not `solid` is only seen."""

    boxes: tuple[Cuboid, ...]
    fixed: bool
    solid: bool = True


def world_from_camera(scene: Scene) -> tuple[Array, Array]:
    """A rotation and a translation. The camera looks along x."""
    floor = floor_of(scene.planes)
    return camera_from_level(floor.normal).T, np.array([0, 0, floor.offset])


def bodies_of(scene: Scene, knowledge: Knowledge) -> list[Body]:
    """Confident cuboids, walls and the floor. A tucked chair is joined to its table, or it would be flung out."""
    pose = world_from_camera(scene)
    cuboids = [cuboid.transformed(*pose) for cuboid in scene.cuboids if cuboid.score >= CONFIDENT]
    planes = [plane.transformed(*pose) for plane in scene.planes if plane.label != "ceiling"]
    hung_from = {"", *(plane.id for plane in planes if plane.label in WALL_LABELS)}
    solids = [cuboid for cuboid in cuboids if knowledge.is_solid(cuboid.label)]
    overlaps = np.reshape([shared_volume(a, b) > TOUCHING for a in solids for b in solids], (len(solids),) * 2)
    count, owners = connected_components(overlaps) if solids else (0, [])
    joined = [tuple(box for box, owner in zip(solids, owners, strict=True) if owner == body) for body in range(count)]
    beneath = np.concatenate([np.zeros((1, 3)), *(cuboid.corners for cuboid in cuboids)])
    return [
        *(Body((_slab(plane, beneath),), fixed=True) for plane in planes),
        *(Body(boxes, fixed=any(box.support in hung_from for box in boxes)) for boxes in joined),
        *(Body((cuboid,), fixed=True, solid=False) for cuboid in cuboids if cuboid not in solids),
    ]


def _slab(plane: Plane, beneath: Array) -> Cuboid:
    """Behind the plane's polygon. The floor also reaches under all the points `beneath`."""
    is_floor = plane.label in FLOOR_LABELS
    plane = plane if is_floor else plane.set_back(WALL_SETBACK)
    axes = np.eye(3) if is_floor else yaw_rotation(np.arctan2(plane.normal[1], plane.normal[0]))
    thin = np.arange(3) == (2 if is_floor else 0)
    local = (np.concatenate([plane.polygon, beneath]) if is_floor else plane.polygon) @ axes
    low = np.where(thin, -plane.offset - WALL_THICKNESS, local.min(0) - FLOOR_MARGIN * is_floor)
    high = np.where(thin, -plane.offset, local.max(0) + FLOOR_MARGIN * is_floor)
    return Cuboid(plane.label, axes @ (low + high) / 2, high - low, axes, plane.id)
