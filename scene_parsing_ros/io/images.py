"""Photographs, depth images and class images on disk."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageOps

from scene_parsing_ros.errors import SceneParsingError, first_line
from scene_parsing_ros.geometry import Array, Camera, Pixels
from scene_parsing_ros.storage import replacing

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm")
MAX_SIDE = 8192
FULL_FRAME_DIAGONAL_MM = math.hypot(36, 24)


def check_size(width: int, height: int) -> None:
    if not 0 < min(width, height) <= max(width, height) <= MAX_SIDE:
        raise SceneParsingError(f"The image is {width}x{height}. Give one of 1 to {MAX_SIDE} pixels a side.")


@contextmanager
def opened(path: Path | BinaryIO, name: str = "") -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # our own limit is lower
            with Image.open(path) as image:
                check_size(*image.size)
                yield image
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise SceneParsingError(
            f"Cannot read {name or path} ({first_line(error)}). Give a complete image file, such as a JPEG or PNG."
        ) from error


def read_image(path: Path) -> Pixels:
    """RGB bytes, turned as the EXIF orientation says."""
    with opened(path) as image:
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith("I"):  # Pillow would clip 16-bit grey, not scale it
            return np.repeat((np.asarray(image) >> 8).astype(np.uint8)[..., None], 3, axis=2)
        return np.array(image.convert("RGB"))


def exif_camera(path: Path, width: int, height: int) -> Camera | None:
    """The lens of a photograph that states its 35 mm equivalent focal length."""
    with opened(path) as image:
        focal_mm = image.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.FocalLengthIn35mmFilm)
    if not focal_mm:
        return None
    focal = float(focal_mm) * math.hypot(width, height) / FULL_FRAME_DIAGONAL_MM
    return Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)


def read_indices(path: Path) -> Array:
    """A single-channel image's stored numbers."""
    with opened(path) as image:
        values = np.array(image)
    if values.ndim != 2:
        raise SceneParsingError(f"{path} has {values.shape[2]} channels. Depth and class images need exactly one.")
    return values


def read_depth(path: Path) -> Array:
    """Metres, from 16-bit millimetres."""
    millimetres = read_indices(path)
    if millimetres.dtype.kind not in "ui" or millimetres.itemsize < 2:
        raise SceneParsingError(f"{path} holds {millimetres.dtype} values. Save depth as 16-bit millimetres.")
    return millimetres.astype(np.float32) / 1000


def write_image(path: Path, image: Array) -> None:
    with replacing(path) as scratch:
        Image.fromarray(image).save(scratch, quality=90, compress_level=3)
