"""Furniture built from boards, for the kinds of which the catalogue has few."""

from itertools import pairwise

import numpy as np
import trimesh
from numpy.typing import ArrayLike

from scene_parsing_ros.geometry import Array
from scene_parsing_ros.synthetic.meshes import Mesh, Part, blocks, normalised, part_of

Board = tuple[ArrayLike, ArrayLike, ArrayLike]
WOOD, GAP = 0.9, 0.15
BOARD = 0.025


def bookshelf(size: Array, random: np.random.Generator) -> Mesh:
    depth, width, height = size
    bays, shelves = max(round(width / random.uniform(0.6, 1.0)), 1), max(round(height / random.uniform(0.3, 0.42)), 2)
    boards: list[Board] = [((0, 0, 0), (0.01, width, height), 0.6)]
    boards += [((0, y, 0), (depth, y + BOARD, height), WOOD) for y in np.linspace(0, width - BOARD, bays + 1)]
    levels = np.linspace(0.03, height - BOARD, shelves + 1)
    boards += [((0, 0, z), (depth, width, z + BOARD), WOOD) for z in levels]
    books: list[Board] = []
    for z in levels[:-1]:
        y, fullness = BOARD, random.uniform(0.75, 1.0)
        while y < width - 0.08:
            thickness, tall = random.uniform(0.015, 0.05), random.uniform(0.5, 0.85) * (levels[1] - levels[0])
            colour = random.uniform(0.05, 0.9) * (1 - random.uniform(0, 0.8) * random.random(3))
            books.append(((0.02, y, z), (depth * random.uniform(0.7, 0.95), y + thickness, z + tall), colour))
            y += thickness + (0.002 if random.random() < fullness else random.uniform(0.03, 0.25))
    return normalised([blocks(boards), blocks(books, paintable=False)])


def chest_of_drawers(size: Array, random: np.random.Generator) -> Mesh:
    depth, width, height = size
    legs = random.choice([0.02, 0.08, 0.15, 0.45 * height if height < 0.75 else 0.1])
    boards, handles = _drawers((0, width), (legs, height - BOARD), depth, random)
    boards += [((0, 0, height - BOARD), (depth, width, height), WOOD), *_legs(size, 0.045)]
    return normalised([blocks(boards), blocks(handles, paintable=False)])


def desk(size: Array, random: np.random.Generator) -> Mesh:
    depth, width, height = size
    pedestal = min(0.42, width / 3)
    spans = [(0, pedestal), (width - pedestal, width)]
    boards, handles = _drawers(spans[random.integers(2)], (0.05, height - 0.04), depth, random)
    boards += [((0, 0, height - 0.04), (depth, width, height), WOOD), *_legs(size, 0.05)]
    if random.random() < 0.6:
        boards.append(((0.02, 0, random.uniform(0, 0.4)), (0.04, width, height - 0.01), WOOD))
    return normalised([blocks(boards), blocks(handles, paintable=False)])


def _legs(size: Array, side: float) -> list[Board]:
    corners = [(x, y) for x in (0.01, size[0] - side - 0.03) for y in (0.005, size[1] - side - 0.005)]
    return [((x, y, 0), (x + side, y + side, size[2] - 0.01), WOOD) for x, y in corners]


def _drawers(
    span: tuple[float, float], levels: tuple[float, float], depth: float, random: np.random.Generator
) -> tuple[list[Board], list[Board]]:
    """A carcass with its drawer fronts, and their handles."""
    face = depth - 0.03
    boards: list[Board] = [((0, span[0] + 0.01, levels[0]), (face, span[1] - 0.01, levels[1]), WOOD)]
    boards.append(((face, span[0] + 0.03, levels[0] + 0.01), (face + 0.003, span[1] - 0.03, levels[1] - 0.01), GAP))
    ys = np.linspace(
        span[0] + 0.025, span[1] - 0.025, max(round((span[1] - span[0]) / random.uniform(0.5, 0.9)), 1) + 1
    )
    zs = np.linspace(*levels, max(round((levels[1] - levels[0]) / random.uniform(0.17, 0.27)), 1) + 1)
    reach, colour = random.uniform(0.012, 0.06), random.uniform(0.05, 0.8) * np.array([1, 0.9, 0.7])
    handles: list[Board] = []
    for left, right in pairwise(ys):
        for low, high in pairwise(zs):
            boards.append(((face, left + 0.006, low + 0.006), (face + 0.012, right - 0.006, high - 0.006), WOOD))
            y, z = (left + right) / 2, (low + high) / 2
            handles.append(((face, y - reach, z - 0.012), (depth, y + reach, z + 0.012), colour))
    return boards, handles


def _cushion() -> Mesh:
    shape = trimesh.creation.icosphere(2)
    shape.vertices = np.sign(shape.vertices) * np.abs(shape.vertices) ** [1.0, 0.5, 0.5]
    return normalised([Part(part_of(shape, 1.0), np.array(shape.faces))])


CUSHION = _cushion()
