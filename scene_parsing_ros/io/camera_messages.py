"""sensor_msgs' images and CameraInfo, decoded. Any object with their fields will do, so this needs no ROS."""

import io
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Array, Pixels
from scene_parsing_ros.io.calibration import Calibration
from scene_parsing_ros.io.images import check_size, opened

# For each encoding: values a pixel, bytes a value, and OpenCV's conversion. OpenCV names a Bayer order from its
# second row, where ROS names it from the first.
ENCODINGS = {
    "rgb8": (3, 1, None),
    "bgr8": (3, 1, cv2.COLOR_BGR2RGB),
    "rgba8": (4, 1, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, 1, cv2.COLOR_BGRA2RGB),
    "mono8": (1, 1, cv2.COLOR_GRAY2RGB),
    "yuv422": (2, 1, cv2.COLOR_YUV2RGB_UYVY),
    "uyvy": (2, 1, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422_yuy2": (2, 1, cv2.COLOR_YUV2RGB_YUY2),
    "yuyv": (2, 1, cv2.COLOR_YUV2RGB_YUY2),
    "bayer_rggb8": (1, 1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr8": (1, 1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg8": (1, 1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg8": (1, 1, cv2.COLOR_BayerGB2RGB),
}
ENCODINGS |= {f"{name[:-1]}16": (count, 2, code) for name, (count, _, code) in ENCODINGS.items() if name[-1] == "8"}
ENCODINGS |= {"8UC1": ENCODINGS["mono8"]}  # infrared cameras use it; other generic types do not say their order

SEMI_PLANAR = {"nv12": cv2.COLOR_YUV2RGB_NV12, "nv21": cv2.COLOR_YUV2RGB_NV21}


def decode_image(message: Any) -> Pixels:
    """From an Image or a CompressedImage."""
    if hasattr(message, "format"):
        return cv2.cvtColor(decompress(bytes(message.data), cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB)
    if message.encoding not in ENCODINGS and message.encoding not in SEMI_PLANAR:
        known = ", ".join([*ENCODINGS, *SEMI_PLANAR])
        raise SceneParsingError(f"The image's encoding is {message.encoding!r}. Publish one of {known}.")
    try:
        if message.encoding in SEMI_PLANAR:
            return cv2.cvtColor(rows_of(message, 1, rows=message.height * 3 // 2), SEMI_PLANAR[message.encoding])
        channels, size, conversion = ENCODINGS[message.encoding]
        most_significant = 0 if message.is_bigendian else size - 1
        image = rows_of(message, channels * size)[:, most_significant::size].reshape(message.height, -1, channels)
        return image if conversion is None else cv2.cvtColor(image, conversion)
    except cv2.error as error:
        size_text = f"{message.width}x{message.height}"
        raise SceneParsingError(f"{message.encoding} cannot be {size_text}. Check the camera's driver.") from error


def rows_of(message: Any, bytes_per_pixel: int, rows: int = 0) -> Array:
    """An Image's bytes, a row at a time, without their padding."""
    check_size(message.width, message.height)
    data, length = np.frombuffer(message.data, np.uint8), message.width * bytes_per_pixel
    if message.step < length or len(data) != message.step * (rows or message.height):
        raise SceneParsingError(
            f"The {message.width}x{message.height} {message.encoding} image has {len(data)} bytes and a step of "
            f"{message.step}, which do not agree. Check the camera's driver."
        )
    return data.reshape(-1, message.step)[:, :length]


def decompress(data: bytes, flags: int) -> Array:
    """A JPEG or PNG, whose size is checked before it is decoded."""
    with opened(io.BytesIO(data), "a compressed image"):
        image = cv2.imdecode(np.frombuffer(data, np.uint8), flags | cv2.IMREAD_IGNORE_ORIENTATION)
        if image is None:
            raise ValueError("it is damaged")
    return image


def decode_calibration(info: Any, *, rectified: bool = False) -> Calibration:
    """With the region of interest and binning applied."""
    try:
        calibration = Calibration.from_ros(info.width, info.height, info.k, info.p, info.distortion_model, info.d)
    except ValueError as error:
        raise SceneParsingError(f"camera_info is no calibration: {error}. Calibrate the camera.") from error
    calibration = calibration.rectified() if rectified else calibration
    camera, roi = calibration.camera, info.roi
    if roi.width and roi.height:
        camera = camera.cropped(roi.x_offset, roi.y_offset, roi.width, roi.height)
    bins = max(info.binning_x, 1), max(info.binning_y, 1)
    camera = camera.resized(max(camera.width // bins[0], 1), max(camera.height // bins[1], 1))
    return replace(calibration, camera=camera)
