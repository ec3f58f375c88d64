"""A lens as ROS describes it, in a CameraInfo message or a calibration file, and undistortion."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Array, Camera, Frame

# Drivers call any of OpenCV's pinhole models plumb_bob; the number of coefficients tells them apart.
PINHOLE_COUNTS = (4, 5, 8, 12, 14)
COEFFICIENT_COUNTS = {"plumb_bob": PINHOLE_COUNTS, "rational_polynomial": PINHOLE_COUNTS, "equidistant": (4,)}
ASPECT_TOLERANCE = 0.01


@dataclass(frozen=True)
class Calibration:
    """Undistorted images keep `camera`. There are no `coefficients` if there is no distortion.

    `projection` is the camera of images that were rectified before they reached us, if the calibration names one.
    """

    camera: Camera
    model: str = "plumb_bob"
    coefficients: tuple[float, ...] = ()
    projection: Camera | None = None

    @classmethod
    def from_ros(
        cls, width: int, height: int, k: Sequence[float], p: Sequence[float], model: str, d: Sequence[float]
    ) -> "Calibration":
        """From CameraInfo's fields. Where only the projection `p` is filled, the image is already rectified."""
        projection = Camera.from_matrix(width, height, np.reshape(p, (3, 4))[:, :3]) if len(p) and p[0] else None
        if projection and not any(k):
            return cls(projection)
        camera = Camera.from_matrix(width, height, k)
        if not any(d) and model != "equidistant":  # a fisheye bends lines even with all coefficients zero
            return cls(camera, projection=projection)
        if model not in COEFFICIENT_COUNTS:
            raise ValueError(f"the distortion model {model!r} is none of {', '.join(COEFFICIENT_COUNTS)}")
        if len(d) not in COEFFICIENT_COUNTS[model] or not np.isfinite(np.array(d, float)).all():
            raise ValueError(f"{model} needs {' or '.join(map(str, COEFFICIENT_COUNTS[model]))} finite coefficients")
        return cls(camera, model, tuple(map(float, d)), projection)

    def rectified(self) -> "Calibration":
        return Calibration(self.projection or self.camera)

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


@dataclass(frozen=True)
class Lens:
    """What the user says about the lens, which wins over what the input says: a calibration or a field of view."""

    calibration: Calibration | None = None
    fov_degrees: float | None = None

    def __post_init__(self) -> None:
        if self.calibration is not None and self.fov_degrees is not None:
            raise SceneParsingError("Both a calibration and a field of view are given. Give one of them.")
        if self.fov_degrees is not None and not 5 <= self.fov_degrees <= 170:
            raise SceneParsingError(f"The field of view is {self.fov_degrees:g}. Give it in degrees, from 5 to 170.")

    def calibration_for(self, width: int, height: int) -> Calibration | None:
        if self.fov_degrees is None:
            return self.calibration
        return Calibration(Camera.from_fov(width, height, self.fov_degrees))

    def camera_for(self, width: int, height: int) -> Camera | None:
        calibration = self.calibration_for(width, height)
        return calibration.camera_for(width, height) if calibration else None

    def undistort(self, frame: Frame) -> Frame:
        if self.calibration is None:
            return frame
        depth = None if frame.depth is None else self.calibration.undistort(frame.depth, cv2.INTER_NEAREST)
        return replace(frame, image=self.calibration.undistort(frame.image), depth=depth)
