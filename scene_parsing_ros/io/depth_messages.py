"""Depth messages as metres, registered to the colour image."""

import struct
from typing import Any

import cv2
import numpy as np

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Array, Camera
from scene_parsing_ros.geometry.depth import resample, zero_holes
from scene_parsing_ros.io.camera_messages import decompress, rows_of

DTYPES = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}
COMPRESSED_DEPTH_HEADER = struct.Struct("<iff")
SOURCE_WIDTH, REGISTERED_WIDTH = 320, 128  # more points than pixels, so that no gaps open between them


def decode_depth(message: Any, unit: float) -> Array:
    """From an Image or a CompressedImage, with 0 for holes. `unit` is the metres in one step of an integer image."""
    values = _decompressed(message) if hasattr(message, "format") else _raw(message)
    return zero_holes(values * np.float32(unit) if values.dtype.kind == "u" else values)


def _raw(message: Any) -> Array:
    if message.encoding not in DTYPES:
        raise SceneParsingError(f"Depth's encoding is {message.encoding!r}. Publish one of {', '.join(DTYPES)}.")
    dtype = np.dtype((">" if message.is_bigendian else "<") + DTYPES[message.encoding])
    return np.ascontiguousarray(rows_of(message, dtype.itemsize)).view(dtype)


def _decompressed(message: Any) -> Array:
    if "rvl" in message.format.lower():
        raise SceneParsingError("Depth is compressed as RVL. Set the transport's format to png, or give raw depth.")
    data = bytes(message.data)
    has_header = "compressedDepth" in message.format
    values = decompress(data[COMPRESSED_DEPTH_HEADER.size * has_header :], cv2.IMREAD_UNCHANGED)
    if values.dtype != np.uint16 or values.ndim != 2:
        raise SceneParsingError(f"Depth of format {message.format!r} is not 16-bit grey. Give compressedDepth.")
    if not (has_header and message.format.startswith("32FC1")):
        return values
    _, gain, offset = COMPRESSED_DEPTH_HEADER.unpack_from(data)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(values > 0, gain / (values.astype(np.float32) - offset), 0)


def register(depth: Array, depth_camera: Camera, camera: Camera, camera_from_depth: Array) -> Array:
    """The depth as `camera` would see it, at a reduced resolution. Where points collide, the nearest wins."""
    source, target = (
        lens.resized(width, max(round(width * lens.height / lens.width), 1))
        for lens, width in ((depth_camera, SOURCE_WIDTH), (camera, REGISTERED_WIDTH))
    )
    depth = resample(depth, source.width, source.height)
    points = (source.rays() * depth[..., None])[depth > 0] @ camera_from_depth[:3, :3].T + camera_from_depth[:3, 3]
    points = points[points[:, 2] > 1e-3]
    pixels = target.project(points).round()
    seen = ((pixels >= 0) & (pixels < (target.width, target.height))).all(1)
    registered = np.full((target.height, target.width), np.inf)
    np.minimum.at(registered, tuple(pixels[seen, ::-1].astype(int).T), points[seen, 2])
    return zero_holes(registered)
