"""Lines and captions on a picture."""

import cv2
import numpy as np

from scene_parsing_ros.drawing.colours import UNSTABLE, Colour, colour_of
from scene_parsing_ros.geometry import Array, Cuboid, Pixels

FONT, FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.42
FAR_OUTSIDE = 1e6  # pixels; keeps coordinates within OpenCV's integers


def stroke(picture: Pixels, pixels: Array, colour: Colour, thickness: int, closed: bool = False) -> None:
    points = pixels.clip(-FAR_OUTSIDE, FAR_OUTSIDE).round().astype(np.int32)
    cv2.polylines(picture, [points], closed, colour, thickness, cv2.LINE_AA)


def caption(picture: Pixels, text: str, at: Array, colour: Colour) -> None:
    """Dark text on a coloured tab, moved to lie within the picture."""
    (width, height), below = cv2.getTextSize(text, FONT, FONT_SCALE, 1)
    x = int(np.clip(at[0], 0, max(picture.shape[1] - width - 4, 0)))
    y = int(np.clip(at[1], height + 2, picture.shape[0] - below))
    cv2.rectangle(picture, (x, y - height - 2), (x + width + 3, y + below - 1), colour, cv2.FILLED)
    cv2.putText(picture, text, (x + 2, y), FONT, FONT_SCALE, (0, 0, 0), 1, cv2.LINE_AA)


def cuboid_caption(cuboid: Cuboid) -> tuple[str, Colour]:
    text = f"{cuboid.label} {cuboid.score:.2f}"
    return (text, colour_of(cuboid.label)) if cuboid.stable else (f"{text} unstable", UNSTABLE)
