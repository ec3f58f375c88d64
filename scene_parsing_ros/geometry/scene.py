"""What the parser returns."""

from dataclasses import dataclass, replace
from typing import Literal

from scene_parsing_ros.geometry.arrays import Array
from scene_parsing_ros.geometry.camera import Camera
from scene_parsing_ros.geometry.cuboid import Cuboid
from scene_parsing_ros.geometry.frame import CalibrationSource
from scene_parsing_ros.geometry.plane import Plane

CONFIDENT = 0.5  # cuboids from this score up are the scene

ScaleSource = Literal["depth", "mount", "monocular"]


@dataclass(frozen=True)
class RelationReport:
    """Whether a commonsense relation holds between the cuboids and planes with these ids."""

    name: str
    ids: tuple[str, ...]
    holds: bool


@dataclass(frozen=True, eq=False)
class Scene:
    """Cuboids and planes in the image's optical frame. `stability` is the share of confident cuboids that stay put."""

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

    def turned(self, rotation: Array) -> "Scene":
        """The same scene in other axes about the camera."""
        cuboids, planes = (
            (c.transformed(rotation) for c in self.cuboids),
            (p.transformed(rotation) for p in self.planes),
        )
        return replace(self, up=rotation @ self.up, cuboids=tuple(cuboids), planes=tuple(planes))
