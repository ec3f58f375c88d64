"""Cuboids and planes from their messages. Any object with their fields will do."""

from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Array, Cuboid, Plane

MIN_NORM = 1e-6


def _vector(message: Any) -> Array:
    return np.array([message.x, message.y, message.z], float)


def _norm(values: Array, field: str) -> float:
    norm = float(np.linalg.norm(values))
    if not MIN_NORM < norm < np.inf:
        raise SceneParsingError(f"{field} is {values.tolist()}. It must be finite and not zero.")
    return norm


def _cuboid(label: str, pose: Any, size: Any, field: str, **fields: Any) -> Cuboid:
    quaternion = np.append(_vector(pose.orientation), pose.orientation.w)
    _norm(quaternion, f"{field}.orientation")
    return Cuboid(label, _vector(pose.position), _vector(size), Rotation.from_quat(quaternion).as_matrix(), **fields)


def cuboids_of(message: Any) -> list[Cuboid]:
    """From a CuboidArray."""
    names = ("id", "score", "position_std", "stable", "support")
    return [
        _cuboid(box.label, box.pose, box.size, f"cuboids[{index}].pose", **{name: getattr(box, name) for name in names})
        for index, box in enumerate(message.cuboids)
    ]


def detections_of(message: Any) -> list[Cuboid]:
    """From a Detection3DArray, each with its likeliest class."""
    cuboids = []
    for index, found in enumerate(message.detections):
        best = max((result.hypothesis for result in found.results), key=lambda guess: guess.score, default=None)
        if best is None:
            raise SceneParsingError(f"detections[{index}].results is empty. Give each detection a class.")
        box, field = found.bbox, f"detections[{index}].bbox.center"
        cuboids.append(_cuboid(best.class_id, box.center, box.size, field, id=found.id, score=best.score))
    return cuboids


def planes_of(message: Any) -> list[Plane]:
    planes = []
    for index, plane in enumerate(message.planes):
        equation = np.array(plane.plane.coef) / _norm(np.array(plane.plane.coef[:3]), f"planes[{index}].plane's normal")
        polygon = np.reshape([_vector(corner) for corner in plane.polygon.points], (-1, 3))
        planes.append(Plane(plane.label, equation[:3], float(equation[3]), polygon, plane.id, plane.score))
    return planes
