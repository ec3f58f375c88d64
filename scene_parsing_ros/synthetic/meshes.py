"""Triangle meshes in a unit cube, with x to the front, y left and z up."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import trimesh
from numpy.typing import ArrayLike

from scene_parsing_ros.geometry import Array, Pixels


@dataclass(frozen=True, eq=False)
class Part:
    """The triangles of one material. A row of `vertices` is a position, a normal, texture coordinates and a colour."""

    vertices: Array
    faces: Array
    texture: Pixels | None = None
    paintable: bool = True


@dataclass(frozen=True, eq=False)
class Mesh:
    """`size` is the real size of the piece, which the unit cube is scaled to."""

    parts: tuple[Part, ...]
    size: Array
    credit: str = ""


def part_of(shape: trimesh.Trimesh, colour: ArrayLike, uv: Array | None = None) -> Array:
    """The rows of `Part.vertices` for a shape."""
    count = len(shape.vertices)
    columns = [shape.vertices, shape.vertex_normals, np.zeros((count, 2)) if uv is None else uv]
    return np.hstack([*columns, np.broadcast_to(colour, (count, 3))]).astype(np.float32)


def _unit_cube() -> Part:
    shape = trimesh.creation.box()
    shape.unmerge_vertices()
    return Part(part_of(shape, 1.0), np.array(shape.faces))


CUBE = _unit_cube()
BLOCK = Mesh((CUBE,), np.ones(3))


def blocks(boxes: Sequence[tuple[ArrayLike, ArrayLike, ArrayLike]], paintable: bool = True) -> Part:
    """One part from many boxes, each a lowest corner, a highest corner and a colour."""
    vertices = np.tile(CUBE.vertices, (len(boxes), 1, 1))
    for rows, (low, high, colour) in zip(vertices, boxes, strict=True):
        rows[:, :3] = np.add(low, high) / 2 + rows[:, :3] * (np.asarray(high) - np.asarray(low))
        rows[:, 8:] = colour
    faces = CUBE.faces + len(CUBE.vertices) * np.arange(len(boxes))[:, None, None]
    return Part(vertices.reshape(-1, CUBE.vertices.shape[1]), faces.reshape(-1, 3), paintable=paintable)


def normalised(parts: Sequence[Part], size: Array | None = None, credit: str = "") -> Mesh:
    """Fit the parts, in place, to the unit cube. The size is their present one unless given."""
    positions = np.concatenate([part.vertices[:, :3] for part in parts])
    low, high = positions.min(0), positions.max(0)
    extents = (high - low).clip(min=1e-6)
    for part in parts:
        part.vertices[:, :3] = (part.vertices[:, :3] - (low + high) / 2) / extents
    return Mesh(tuple(parts), extents.astype(float) if size is None else size, credit)
