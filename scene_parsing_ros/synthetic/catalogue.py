"""The furniture of Debian's `sweethome3d-furniture` package."""

import functools
import io
import re
import zipfile
import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import trimesh

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.synthetic.meshes import Mesh, Part, normalised, part_of
from scene_parsing_ros.typed_yaml import read_yaml

Split = Literal["train", "test"]

FOLDER = Path("/usr/share/sweethome3d/furniture")
OURS_FROM_OBJ = np.array([[0, 0, 1], [1, 0, 0], [0, 1, 0]])  # the models have y up and face +z
HELD_OUT_EVERY = 5
MIN_OPACITY = 0.6
TEXTURE_SIDE = 256


@dataclass(frozen=True)
class Entry:
    archive: Path
    fields: tuple[tuple[str, str], ...]

    def __getitem__(self, key: str) -> str:
        return dict(self.fields).get(key, "")


class Catalogue:
    """Models by kind. Of each kind that has enough, one in five is in the test split and never in training."""

    def __init__(self, split: Split, folder: Path = FOLDER) -> None:
        entries = [entry for archive in sorted(folder.glob("*.sh3f")) for entry in _entries(archive)]
        if not entries:
            raise SceneParsingError(f"There is no furniture in {folder}. Run `apt install sweethome3d-furniture`.")
        self.entries: dict[str, list[Entry]] = {}
        held_out: set[Entry] = set()
        for kind, patterns in read_yaml(Path(__file__).with_name("kinds.yaml")).items():
            self.entries[kind] = sorted(
                (entry for entry in entries if _matches(entry, patterns)), key=lambda e: zlib.crc32(e["id"].encode())
            )
            held_out.update(self.entries[kind][HELD_OUT_EVERY - 1 :: HELD_OUT_EVERY])
        for kind, found in self.entries.items():
            self.entries[kind] = [entry for entry in found if (entry in held_out) == (split == "test")] or found

    def pick(self, kind: str, random: np.random.Generator) -> Mesh:
        return _load(self.entries[kind][random.integers(len(self.entries[kind]))])


def _matches(entry: Entry, patterns: dict[str, str]) -> bool:
    if "ids" in patterns:
        return bool(re.fullmatch(patterns["ids"], entry["id"].partition("#")[2]))
    return bool(re.fullmatch(patterns["names"], entry["name"]))


def _entries(archive: Path) -> list[Entry]:
    with zipfile.ZipFile(archive) as files:
        properties = files.read("PluginFurnitureCatalog.properties").decode("latin-1")
    fields = defaultdict(list)
    for key, number, value in re.findall(r"^(\w+)#(\d+)=(.*)$", properties, re.MULTILINE):
        fields[number].append((key, value.strip()))
    return [Entry(archive, tuple(pairs)) for pairs in fields.values()]


@functools.cache
def _load(entry: Entry) -> Mesh:
    folder, _, name = entry["model"].lstrip("/").rpartition("/")
    with zipfile.ZipFile(entry.archive) as files:
        beside = [path for path in files.namelist() if path.rpartition("/")[0] == folder]
        contents = {path.rpartition("/")[2]: io.BytesIO(files.read(path)) for path in beside}
    scene = trimesh.load_scene(contents[name], "obj", resolver=trimesh.resolvers.ZipResolver(contents))
    turn = np.eye(4)
    turn[:3, :3] = OURS_FROM_OBJ @ np.array((entry["modelRotation"] or "1 0 0 0 1 0 0 0 1").split(), float).reshape(
        3, 3
    )
    shapes = [shape.apply_transform(turn) for shape in scene.geometry.values() if isinstance(shape, trimesh.Trimesh)]
    area = sum(shape.area for shape in shapes)
    parts = [_part(shape, paintable=shape.area > 0.12 * area) for shape in shapes]
    size = np.array([entry["depth"], entry["width"], entry["height"]], float) / 100
    return normalised(parts, size, f"{entry['name']} by {entry['creator']} ({entry.archive.stem})")


def _part(shape: trimesh.Trimesh, paintable: bool) -> Part:
    """Glass becomes a pale, opaque surface."""
    material: Any = getattr(shape.visual, "material", None)
    uv, image = getattr(shape.visual, "uv", None), getattr(material, "image", None)
    if image is not None and uv is not None and min(image.size) > 2:  # smaller ones are the loader's placeholders
        texture = np.array(image.convert("RGB").resize((TEXTURE_SIDE, TEXTURE_SIDE)))[::-1]
        return Part(part_of(shape, 1.0, uv), np.array(shape.faces), texture, paintable)
    opacity = float(np.ravel(getattr(material, "kwargs", {}).get("d", 1))[0])
    colour = (
        np.array(material.diffuse[:3]) / 255 if material and opacity >= MIN_OPACITY else np.array([0.8, 0.88, 0.95])
    )
    return Part(part_of(shape, colour), np.array(shape.faces), None, paintable and opacity >= MIN_OPACITY)
