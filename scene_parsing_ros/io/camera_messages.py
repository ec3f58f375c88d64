"""sensor_msgs' Image and CameraInfo as frames. Any object with their fields will do, so this needs no ROS."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Frame, Pixels
from scene_parsing_ros.io.calibration import Calibration
from scene_parsing_ros.io.images import check_size

# For each encoding: values a pixel, bytes a value, and OpenCV's conversion. OpenCV names a Bayer order from its
# second row, where ROS names it from the first.
ENCODINGS = {
    "rgb8": (3, 1, None),
    "bgr8": (3, 1, cv2.COLOR_BGR2RGB),
    "rgba8": (4, 1, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, 1, cv2.COLOR_BGRA2RGB),
    "mono8": (1, 1, cv2.COLOR_GRAY2RGB),
    "mono16": (1, 2, cv2.COLOR_GRAY2RGB),
    "yuv422": (2, 1, cv2.COLOR_YUV2RGB_UYVY),
    "uyvy": (2, 1, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422_yuy2": (2, 1, cv2.COLOR_YUV2RGB_YUY2),
    "yuyv": (2, 1, cv2.COLOR_YUV2RGB_YUY2),
    "bayer_rggb8": (1, 1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr8": (1, 1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg8": (1, 1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg8": (1, 1, cv2.COLOR_BayerGB2RGB),
}


def decode_image(message: Any) -> Pixels:
    check_size(message.width, message.height)
    if message.encoding not in ENCODINGS:
        raise SceneParsingError(f"The image's encoding is {message.encoding!r}. Publish one of {', '.join(ENCODINGS)}.")
    channels, size, conversion = ENCODINGS[message.encoding]
    data, row = np.frombuffer(message.data, np.uint8), message.width * channels * size
    if message.step < row or len(data) != message.step * message.height:
        raise SceneParsingError(
            f"The {message.width}x{message.height} {message.encoding} image has {len(data)} bytes and a step of "
            f"{message.step}, which do not agree. Check the camera's driver."
        )
    most_significant = 0 if message.is_bigendian else size - 1
    values = data.reshape(message.height, message.step)[:, most_significant:row:size]
    image = values.reshape(message.height, message.width, channels)
    return image if conversion is None else cv2.cvtColor(image, conversion)


def decode_calibration(info: Any) -> Calibration:
    """With the region of interest applied. Binning is a change of resolution, which `camera_for` makes."""
    try:
        calibration = Calibration.from_ros(info.width, info.height, info.k, info.p, info.distortion_model, info.d)
    except ValueError as error:
        raise SceneParsingError(f"camera_info is no calibration: {error}. Calibrate the camera.") from error
    roi = info.roi
    if not (roi.width and roi.height):
        return calibration
    return replace(calibration, camera=calibration.camera.cropped(roi.x_offset, roi.y_offset, roi.width, roi.height))


def decode_frame(image: Any, info: Any) -> Frame:
    pixels, calibration, stamp = decode_image(image), decode_calibration(info), image.header.stamp
    return Frame(
        image=calibration.undistort(pixels),
        camera=calibration.camera_for(image.width, image.height),
        stamp_ns=stamp.sec * 10**9 + stamp.nanosec,
        frame_id=image.header.frame_id,
    )
