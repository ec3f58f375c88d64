"""One colour a class, in pictures and in RViz alike."""

import colorsys
import zlib

Colour = tuple[int, int, int]

UNSTABLE: Colour = (255, 40, 40)
COLOURS: dict[str, Colour] = {
    "bed": (170, 110, 255),
    "sofa": (255, 150, 30),
    "chair": (60, 220, 90),
    "refrigerator": (150, 230, 255),
    "bathtub": (0, 190, 190),
    "table": (50, 140, 255),
    "desk": (255, 225, 40),
    "bookshelf": (255, 110, 190),
    "dresser": (200, 140, 80),
    "night stand": (190, 255, 110),
    "toilet": (120, 255, 210),
    "cabinet": (215, 190, 150),
    "television": (235, 235, 235),
    "door": (200, 120, 170),
    "window": (110, 190, 235),
    "person": (255, 120, 120),
    "car": (70, 200, 255),
    "bus": (255, 200, 60),
    "ground": (90, 190, 140),
    "facade": (130, 160, 220),
    "floor": (90, 190, 140),
    "ceiling": (220, 220, 160),
    "wall": (130, 160, 220),
}


def colour_of(label: str) -> Colour:
    red, green, blue = colorsys.hsv_to_rgb(0.1 + 0.8 * zlib.crc32(label.encode()) / 2**32, 0.55, 0.9)
    return COLOURS.get(label, (int(255 * red), int(255 * green), int(255 * blue)))
