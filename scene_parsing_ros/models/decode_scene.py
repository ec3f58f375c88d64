"""The networks' output as cuboids and planes."""

from dataclasses import dataclass, replace

from scene_parsing_ros.geometry import Array, Cuboid, Plane, camera_from_level, unit
from scene_parsing_ros.geometry.labels import FLOOR_LABELS, WALL_LABELS
from scene_parsing_ros.models.decode_cuboids import decode_cuboids
from scene_parsing_ros.models.decode_planes import decode_planes
from scene_parsing_ros.models.heads import Prediction, SceneHeads


@dataclass(frozen=True, eq=False)
class RawScene:
    """In the optical frame. `cuboids` go by their index among the detections."""

    up: Array
    cuboids: dict[int, Cuboid]
    planes: tuple[Plane, ...]


def decode_scene(prediction: Prediction, heads: SceneHeads, camera_height: float | None, min_score: float) -> RawScene:
    up = unit(prediction.geometry.up[0].cpu().numpy())
    rotation = camera_from_level(up)
    planes = decode_planes(prediction, rotation, camera_height)
    if prediction.geometry.outdoors:
        planes = [_out_of_doors(plane) for plane in planes]
    cuboids = decode_cuboids(prediction.detections, heads.labels, min_score)
    return RawScene(up, cuboids, tuple(plane.transformed(rotation) for plane in planes))


def _out_of_doors(plane: Plane) -> Plane:
    label = dict([FLOOR_LABELS, WALL_LABELS]).get(plane.label, plane.label)
    return replace(plane, label=label, id=plane.id.replace(plane.label, label))
