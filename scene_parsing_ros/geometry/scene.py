"""What the parser returns."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from scene_parsing_ros.geometry.arrays import Array
from scene_parsing_ros.geometry.camera import Camera
from scene_parsing_ros.geometry.cuboid import Cuboid
from scene_parsing_ros.geometry.elements import Element, RegionMap
from scene_parsing_ros.geometry.frame import CalibrationSource
from scene_parsing_ros.geometry.plane import Plane

CONFIDENT = 0.5  # cuboids from this score up are the scene

ScaleSource = Literal["depth", "mount", "monocular"]


@dataclass(frozen=True)
class RelationReport:
    """Whether a commonsense relation holds between the cuboids, planes or elements with these ids."""

    name: str
    ids: tuple[str, ...]
    holds: bool


@dataclass(frozen=True, eq=False)
class Scene:
    """Cuboids and planes in the image's optical frame. `stability` is the share of confident cuboids that stay put.

    `log_focal_std` is 0 unless the lens was estimated. Only a full parse has `elements`, `regions`, and the directions
    of the lines' `families`.
    """

    camera: Camera
    up: Array
    cuboids: tuple[Cuboid, ...]
    planes: tuple[Plane, ...]
    stability: float = 1.0
    scale_source: ScaleSource = "monocular"
    id: int | str = 0
    source: str | None = None
    stamp_ns: int | None = None
    frame_id: str | None = None
    calibration: CalibrationSource = "given"
    relations: tuple[RelationReport, ...] = ()
    log_focal_std: float = 0.0
    elements: tuple[Element, ...] = ()
    regions: RegionMap | None = None
    families: Array = field(default_factory=lambda: np.zeros((0, 3)))

    def turned(self, rotation: Array) -> "Scene":
        """The same scene in other axes about the camera."""
        return replace(
            self,
            up=rotation @ self.up,
            cuboids=tuple(cuboid.transformed(rotation) for cuboid in self.cuboids),
            planes=tuple(plane.transformed(rotation) for plane in self.planes),
            elements=tuple(element.transformed(rotation) for element in self.elements),
            families=self.families @ rotation.T,
        )

    def from_score(self, min_score: float) -> "Scene":
        """Without weaker cuboids, or any mention of them."""
        hidden = {cuboid.id for cuboid in self.cuboids if cuboid.score < min_score}
        cuboids = (replace(c, support="") if c.support in hidden else c for c in self.cuboids if c.id not in hidden)
        relations = (relation for relation in self.relations if hidden.isdisjoint(relation.ids))
        return replace(self, cuboids=tuple(cuboids), relations=tuple(relations))

    def with_focal_doubt(self) -> "Scene":
        """An error in the focal length is as large an error in every depth."""
        stds = (math.hypot(c.position_std, self.log_focal_std * c.center[2] / math.sqrt(3)) for c in self.cuboids)
        return replace(
            self, cuboids=tuple(replace(c, position_std=std) for c, std in zip(self.cuboids, stds, strict=True))
        )
