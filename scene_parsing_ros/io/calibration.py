"""A lens as ROS describes it, in a CameraInfo message or a calibration file, and undistortion."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from scene_parsing_ros.errors import SceneParsingError, first_line
from scene_parsing_ros.geometry import Array, Camera
from scene_parsing_ros.typed_yaml import read_yaml

# Drivers call any of OpenCV's pinhole models plumb_bob; the number of coefficients tells them apart.
PINHOLE_COUNTS = (4, 5, 8, 12, 14)
COEFFICIENT_COUNTS = {"plumb_bob": PINHOLE_COUNTS, "rational_polynomial": PINHOLE_COUNTS, "equidistant": (4,)}
ASPECT_TOLERANCE = 0.01


@dataclass(frozen=True)
class Calibration:
    """Undistorted images keep `camera`. There are no `coefficients` if there is no distortion."""

    camera: Camera
    model: str = "plumb_bob"
    coefficients: tuple[float, ...] = ()

    @classmethod
    def from_ros(
        cls, width: int, height: int, k: Sequence[float], p: Sequence[float], model: str, d: Sequence[float]
    ) -> "Calibration":
        """From CameraInfo's fields. Where only the projection `p` is filled, the image is already rectified."""
        if not any(k) and any(p):
            return cls(Camera.from_matrix(width, height, np.reshape(p, (3, 4))[:, :3]))
        camera = Camera.from_matrix(width, height, k)
        if not any(d) and model != "equidistant":  # a fisheye bends lines even with all coefficients zero
            return cls(camera)
        if model not in COEFFICIENT_COUNTS:
            raise ValueError(f"the distortion model {model!r} is none of {', '.join(COEFFICIENT_COUNTS)}")
        if len(d) not in COEFFICIENT_COUNTS[model] or not np.isfinite(np.array(d, float)).all():
            raise ValueError(f"{model} needs {' or '.join(map(str, COEFFICIENT_COUNTS[model]))} finite coefficients")
        return cls(camera, model, tuple(map(float, d)))

    def camera_for(self, width: int, height: int) -> Camera:
        """The camera of an image that was scaled from the calibrated size."""
        if abs(width * self.camera.height / (height * self.camera.width) - 1) > ASPECT_TOLERANCE:
            raise SceneParsingError(
                f"The calibration is for {self.camera.width}x{self.camera.height}, another aspect ratio than the "
                f"image's {width}x{height}. Calibrate the camera in the mode that it runs in."
            )
        return self.camera.resized(width, height)

    def undistort(self, image: Array, interpolation: int = cv2.INTER_LINEAR) -> Array:
        if not self.coefficients:
            return image
        return cv2.remap(image, *_maps(self, image.shape[1], image.shape[0]), interpolation)


@functools.lru_cache(maxsize=2)
def _maps(calibration: Calibration, width: int, height: int) -> tuple[Array, Array]:
    matrix, coefficients = calibration.camera_for(width, height).matrix, np.array(calibration.coefficients)
    make = cv2.fisheye.initUndistortRectifyMap if calibration.model == "equidistant" else cv2.initUndistortRectifyMap
    return make(matrix, coefficients, np.eye(3), matrix, (width, height), cv2.CV_16SC2)


def read_calibration(path: Path) -> Calibration:
    """The YAML file that ROS's `camera_calibration` writes."""
    document = read_yaml(path)

    def numbers(key: str) -> list[float]:
        return [float(value) for value in document[key]["data"]]

    try:
        return Calibration.from_ros(
            int(document["image_width"]),
            int(document["image_height"]),
            numbers("camera_matrix"),
            numbers("projection_matrix") if "projection_matrix" in document else [],
            document.get("distortion_model", "plumb_bob"),
            numbers("distortion_coefficients"),
        )
    except (KeyError, TypeError, ValueError) as error:
        cause = f"no field {error}" if isinstance(error, KeyError) else first_line(error)
        raise SceneParsingError(f"Cannot use {path} ({cause}). Give a ROS camera calibration YAML file.") from error
