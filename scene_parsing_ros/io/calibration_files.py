"""Calibration files: ROS's YAML and INI, and Kalibr's camchain."""

import re
from pathlib import Path
from typing import Any

from scene_parsing_ros.errors import SceneParsingError, first_line
from scene_parsing_ros.io.calibration import Calibration, Lens
from scene_parsing_ros.settings import Settings
from scene_parsing_ros.typed_yaml import read_yaml

KALIBR_MODELS = {"radtan": "plumb_bob", "equi": "equidistant"}


def lens_of(settings: Settings, fov_degrees: float | None = None) -> Lens:
    calibration = read_calibration(settings.calibration) if settings.calibration else None
    return Lens(
        calibration.rectified() if calibration and settings.image_kind == "rectified" else calibration, fov_degrees
    )


def read_calibration(path: Path) -> Calibration:
    try:
        if path.suffix.lower() in (".ini", ".txt"):
            return _from_ini(path.read_text("utf-8-sig"))
        document = read_yaml(path)
        return _from_kalibr(document) if "cam0" in document else _from_ros_yaml(document)
    except (OSError, KeyError, TypeError, ValueError) as error:
        cause = f"no field {error}" if isinstance(error, KeyError) else first_line(error)
        raise SceneParsingError(f"Cannot use {path} ({cause}). Give a ROS YAML or INI, or a Kalibr file.") from error


def _from_ros_yaml(document: dict[str, Any]) -> Calibration:
    def numbers(key: str) -> list[float]:
        return [float(value) for value in document[key]["data"]]

    return Calibration.from_ros(
        int(document["image_width"]),
        int(document["image_height"]),
        numbers("camera_matrix"),
        numbers("projection_matrix") if "projection_matrix" in document else [],
        document.get("distortion_model", "plumb_bob"),
        numbers("distortion_coefficients"),
    )


def _from_ini(text: str) -> Calibration:
    """Each name is on a line of its own, and its numbers follow."""
    _, *parts = re.split(r"(?m)^\s*([a-z][a-z ]*?)\s*$", re.sub(r"[#;].*|\[.*\]", "", text))
    if len(set(parts[::2])) < len(parts[::2]):
        raise ValueError("it holds more than one camera; keep only the one that took the images")
    fields = {name: list(map(float, values.split())) for name, values in zip(parts[::2], parts[1::2], strict=True)}
    [width], [height] = fields["width"], fields["height"]
    matrices = fields["camera matrix"], fields.get("projection", [])
    return Calibration.from_ros(int(width), int(height), *matrices, "plumb_bob", fields["distortion"])


def _from_kalibr(document: dict[str, Any]) -> Calibration:
    if "cam1" in document:
        raise ValueError("it holds more than one camera; keep only the one that took the images, as cam0")
    camera = document["cam0"]
    if camera["camera_model"] != "pinhole":
        raise ValueError(f"its camera_model is {camera['camera_model']}, not pinhole")
    (fx, fy, cx, cy), (width, height) = map(float, camera["intrinsics"]), map(int, camera["resolution"])
    model = KALIBR_MODELS.get(camera["distortion_model"], camera["distortion_model"])
    coefficients = list(map(float, camera["distortion_coeffs"]))
    return Calibration.from_ros(width, height, [fx, 0, cx, 0, fy, cy, 0, 0, 1], [], model, coefficients)
