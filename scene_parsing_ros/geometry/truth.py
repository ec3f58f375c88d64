"""What is known to be in a frame."""

from dataclasses import dataclass

from scene_parsing_ros.geometry.arrays import Array
from scene_parsing_ros.geometry.cuboid import Cuboid
from scene_parsing_ros.geometry.plane import Plane


@dataclass(frozen=True, eq=False)
class TrueObject:
    """A cuboid and the box (x1, y1, x2, y2) of its visible pixels. If not `valid`, it is neither required nor wrong."""

    cuboid: Cuboid
    box: Array
    valid: bool = True


@dataclass(frozen=True, eq=False)
class Truth:
    """A frame's labels. `planes` run floor, ceiling, then walls from left to right; None means not labelled.

    `classes` holds an index into `class_names` for each pixel. Without `fronts_known`, a cuboid's x axis may be any
    of its four sides. Without `cuboids_known`, only the objects' labels and 2D boxes mean anything.
    """

    objects: tuple[TrueObject, ...] = ()
    planes: tuple[Plane, ...] | None = None
    classes: Array | None = None
    class_names: tuple[str, ...] = ()
    fronts_known: bool = False
    cuboids_known: bool = True
