"""Procedural textures, and the paints made from them."""

import colorsys
import functools
from dataclasses import dataclass

import cv2
import numpy as np

from scene_parsing_ros.geometry import Array, Pixels

SIDE = 256
VARIANTS = 12


@dataclass(frozen=True, eq=False)
class Paint:
    """A colour times a texture that repeats every `period` metres."""

    colour: Array
    texture: Pixels
    period: float = 1.0
    glows: bool = False


def _noise(random: np.random.Generator, rows: int, columns: int, channels: int = 1) -> Array:
    """Smooth, from about 0 to 1."""
    coarse = random.random((rows, columns, channels)).astype(np.float32)
    return cv2.resize(coarse, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC).reshape(SIDE, SIDE, channels)


def _cells(random: np.random.Generator, rows: int, columns: int, channels: int = 1) -> Array:
    return random.random((rows, columns, channels)).repeat(SIDE // rows, 0).repeat(SIDE // columns, 1)


def _windows(random: np.random.Generator) -> Array:
    """A facade four storeys high, of plaster or brick."""
    across, up = np.arange(SIDE) % random.choice([32, 64]), np.arange(SIDE)[:, None] % 64
    width, sill = random.uniform(0.2, 0.45) * across.max(), random.integers(6, 22)
    inside = np.minimum(width - np.abs(across - across.max() / 2), np.minimum(up - sill, 54 - up))[..., None]
    wall = 0.8 + 0.1 * _noise(random, 6, 6) + random.uniform(0, 0.2) * (_cells(random, 128, 64) - 0.5)
    wall = wall * np.where(up < random.integers(4), 0.7, 1)[..., None]
    glass = random.uniform(0.1, 0.5) * _noise(random, 12, 12) * np.array([0.8, 0.95, 1.2]) + 0.08
    return np.where(inside > 2, glass, np.where(inside > 0, 1.0, wall))


@functools.cache
def _texture(pattern: str, variant: int) -> Pixels:
    random = np.random.default_rng(variant)
    grain = 0.7 + 0.2 * _noise(random, 4, 90) + 0.1 * _noise(random, 3, 12)
    blobs = _noise(random, 9, 9) + 0.5 * _noise(random, 24, 24)
    joints = (np.arange(SIDE) % 64 < 2)[:, None, None]
    patterns = {
        "plain": 0.9 + 0.06 * _noise(random, 4, 4) + 0.04 * _noise(random, 128, 128),
        "cloth": 0.7 + 0.15 * _noise(random, 7, 7) + 0.15 * _noise(random, 128, 128),
        "wood": grain,
        "planks": grain * (0.7 + 0.3 * _cells(random, 2, 16)),
        "tiles": (0.85 + 0.1 * _cells(random, 4, 4)) * np.where(joints | joints.transpose(1, 0, 2), 0.55, 1),
        "stripes": 0.4 + 0.3 * _cells(random, 1, 16, 3) + 0.3 * _cells(random, 1 + 15 * (variant % 2), 1),
        "print": random.uniform(0.25, 1, (4, 3))[(blobs[..., 0] * 2.7).astype(int).clip(0, 3)],
        "picture": 0.5 * _cells(random, 4, 4) * _noise(random, 5, 5, 3) + 0.45 * blobs * _noise(random, 3, 3, 3),
        "slats": np.where(np.arange(SIDE)[:, None, None] % 16 < 4, 0.6, 1.0),
        "grit": 0.6 + 0.15 * blobs + 0.17 * _noise(random, 128, 128),
        "leaves": 0.2 + 0.3 * blobs + 0.4 * _noise(random, 60, 60),
        "windows": _windows(random),
    }
    return np.ascontiguousarray(np.broadcast_to(255 * patterns[pattern].clip(0, 1), (SIDE, SIDE, 3)), np.uint8)


# For each use: its patterns, then its ranges of hue, saturation and value.
PALETTES = {
    "wall": (("plain",), (0, 1), (0, 0.35), (0.65, 1)),
    "white": (("plain",), (0.05, 0.2), (0, 0.12), (0.8, 1)),
    "tiles": (("tiles",), (0.02, 0.2), (0, 0.3), (0.55, 1)),
    "carpet": (("cloth",), (0, 0.7), (0, 0.35), (0.3, 0.85)),
    "planks": (("planks",), (0.04, 0.1), (0.35, 0.75), (0.35, 0.95)),
    "wood": (("wood",), (0.02, 0.11), (0.3, 0.8), (0.15, 0.95)),
    "dark": (("plain",), (0, 1), (0, 0.3), (0.08, 0.3)),
    "fabric": (("cloth", "cloth", "cloth", "stripes", "print"), (0, 1), (0, 0.7), (0.2, 1)),
    "picture": (("picture", "print"), (0, 1), (0, 0.2), (0.7, 1)),
    "daylight": (("plain", "slats", "picture"), (0.3, 0.65), (0, 0.15), (0.85, 1)),
    "asphalt": (("grit",), (0, 1), (0, 0.08), (0.25, 0.7)),
    "paving": (("tiles", "planks", "grit"), (0.02, 0.15), (0, 0.25), (0.4, 0.85)),
    "grass": (("leaves", "grit"), (0.12, 0.3), (0.35, 0.8), (0.35, 0.7)),
    "facade": (("windows",), (0, 0.16), (0, 0.6), (0.45, 1)),
    "lacquer": (("plain",), (0, 1), (0, 0.9), (0.2, 0.9)),
}
PERIODS = {"fabric": (0.4, 1.0), "facade": (11.0, 14.0), "asphalt": (3.0, 8.0), "grass": (2.0, 6.0)}


def random_paint(uses: str, random: np.random.Generator) -> Paint:
    """`uses` are keys of `PALETTES` with spaces between, of which one is drawn."""
    use = random.choice(uses.split())
    patterns, hues, saturations, values = PALETTES[use]
    saturation = saturations[0] + (saturations[1] - saturations[0]) * random.random() ** 1.5
    colour = colorsys.hsv_to_rgb(random.uniform(*hues), saturation, random.uniform(*values))
    texture = _texture(random.choice(patterns), int(random.integers(VARIANTS)))
    period = random.uniform(*PERIODS.get(use, (0.9, 1.7)))
    return Paint(np.array(colour), texture, period, glows=use == "daylight")
