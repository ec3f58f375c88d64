"""The scenes file: JSON Lines, one scene a line."""

import itertools
import json
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from scene_parsing_ros.errors import SceneParsingError, first_line
from scene_parsing_ros.geometry import Camera, Cuboid, Plane, Scene
from scene_parsing_ros.geometry.scene import RelationReport
from scene_parsing_ros.storage import replacing

FORMAT_VERSION = 1
SIGNATURE = b'{"version":'
PLAIN_FIELDS = ("id", "source", "stamp_ns", "frame_id", "calibration", "scale_source", "stability")


def write_scenes(path: Path, scenes: Iterable[Scene]) -> int:
    """Returns how many. A file is replaced only once all are written; after Ctrl-C, those so far lie beside it."""
    count = 0
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        try:
            for scene in scenes:
                file.write(json.dumps(scene_record(scene), allow_nan=False) + "\n")
                count += 1
        except KeyboardInterrupt:
            if count and scratch != path:
                file.flush()
                shutil.copy(scratch, path.with_suffix(".partial.jsonl"))
                raise SceneParsingError(
                    f"Interrupted. {path.with_suffix('.partial.jsonl')} has {count} scenes."
                ) from None
            raise
    return count


def read_scenes(path: Path) -> Iterator[Scene]:
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(file, start=1):
            try:
                if line.strip():
                    yield scene_from_record(json.loads(line))
            except (ValueError, TypeError, KeyError) as error:
                raise SceneParsingError(
                    f"{path}, line {number}, is not a scene ({first_line(error)}). See docs/formats.md."
                ) from error


def read_scene(path: Path, id_: str | None) -> Scene:
    """The one with that id, or the only one."""
    found = list(
        itertools.islice((scene for scene in read_scenes(path) if id_ in (None, str(scene.id))), 1 if id_ else 2)
    )
    if len(found) != 1:
        ids = ", ".join(str(scene.id) for scene in itertools.islice(read_scenes(path), 5)) or "none"
        cause = "has several scenes" if found else f"has no scene {id_}" if id_ else "has no scene"
        raise SceneParsingError(f"{path} {cause}. Give one as --id; the first are: {ids}.")
    return found[0]


def numbers(values: ArrayLike) -> Any:
    return np.round(np.asarray(values, float), 6).tolist()


def scene_record(scene: Scene) -> dict[str, Any]:
    return {
        "version": FORMAT_VERSION,
        **{name: getattr(scene, name) for name in PLAIN_FIELDS},
        "camera": {"width": scene.camera.width, "height": scene.camera.height, "K": numbers(scene.camera.matrix)},
        "up": numbers(scene.up),
        "cuboids": [_cuboid_record(cuboid) for cuboid in scene.cuboids],
        "planes": [plane_record(plane) for plane in scene.planes],
        "relations": [vars(found) for found in scene.relations],
        "log_focal_std": numbers(scene.log_focal_std),
    }


def _cuboid_record(cuboid: Cuboid) -> dict[str, Any]:
    rounded = {
        name: numbers(getattr(cuboid, name)) for name in ("score", "center", "size", "orientation", "position_std")
    }
    return {"id": cuboid.id, "label": cuboid.label, **rounded, "stable": cuboid.stable, "support": cuboid.support}


def plane_record(plane: Plane) -> dict[str, Any]:
    rounded = {name: numbers(getattr(plane, name)) for name in ("score", "normal", "offset", "polygon")}
    return {"id": plane.id, "label": plane.label, **rounded}


def scene_from_record(record: dict[str, Any]) -> Scene:
    if record["version"] != FORMAT_VERSION:
        raise ValueError(f"its format version is {record['version']} and this release reads {FORMAT_VERSION}")
    camera = record["camera"]
    return Scene(
        camera=Camera.from_matrix(camera["width"], camera["height"], camera["K"]),
        up=np.array(record["up"], float),
        cuboids=tuple(map(_cuboid_from_record, record["cuboids"])),
        planes=tuple(map(plane_from_record, record["planes"])),
        relations=tuple(RelationReport(r["name"], tuple(r["ids"]), r["holds"]) for r in record.get("relations", ())),
        log_focal_std=record.get("log_focal_std", 0.0),
        **{name: record[name] for name in PLAIN_FIELDS},
    )


def _cuboid_from_record(record: dict[str, Any]) -> Cuboid:
    return Cuboid(
        center=np.array(record["center"], float),
        size=np.array(record["size"], float),
        rotation=Rotation.from_quat(record["orientation"]).as_matrix(),
        **{name: record[name] for name in ("id", "label", "score", "position_std", "stable", "support")},
    )


def plane_from_record(record: dict[str, Any]) -> Plane:
    return Plane(
        normal=np.array(record["normal"], float),
        polygon=np.array(record["polygon"], float).reshape(-1, 3),
        **{name: record[name] for name in ("id", "label", "score", "offset")},
    )
