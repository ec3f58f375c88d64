"""The frames in an image file, a folder or a dataset."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Camera, Frame
from scene_parsing_ros.io.calibration import Calibration
from scene_parsing_ros.io.images import IMAGE_SUFFIXES, exif_camera, read_image
from scene_parsing_ros.io.omni3d import Dataset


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

    def camera_for(self, width: int, height: int) -> Camera | None:
        if self.calibration is not None:
            return self.calibration.camera_for(width, height)
        return None if self.fov_degrees is None else Camera.from_fov(width, height, self.fov_degrees)

    def undistort(self, frame: Frame) -> Frame:
        if self.calibration is None:
            return frame
        depth = None if frame.depth is None else self.calibration.undistort(frame.depth, cv2.INTER_NEAREST)
        return replace(frame, image=self.calibration.undistort(frame.image), depth=depth)


def read_frame(path: Path | str, lens: Lens | None = None, index: int = 0) -> Frame:
    """A photograph, with its lens from `lens` or else from its EXIF data."""
    path, lens = Path(path), lens or Lens()
    image = read_image(path)
    height, width = image.shape[:2]
    given = lens.camera_for(width, height)
    camera = given or exif_camera(path, width, height)
    if camera is None:
        raise SceneParsingError(f"{path} has no calibration. Give --calibration FILE, or --fov DEGREES (horizontal).")
    return lens.undistort(Frame(image, camera, id=index, source=str(path), calibration="given" if given else "exif"))


def frame_readers(path: Path, lens: Lens, with_depth: bool = True) -> list[Callable[[], Frame]]:
    """A call for each frame, so that one that cannot be read does not cost the others."""
    if not path.exists():
        raise SceneParsingError(f"{path} does not exist. Give an image, a folder of images or an Omni3D JSON file.")
    if path.is_dir():
        files = sorted(f for f in path.iterdir() if f.suffix.lower() in IMAGE_SUFFIXES and not f.name.startswith("."))
        readers: list[Callable[[], Frame]] = [
            partial(read_frame, file, lens, index) for index, file in enumerate(files)
        ]
    elif path.suffix.lower() == ".json":
        dataset = Dataset(path)

        def read(index: int) -> Frame:
            return lens.undistort(dataset.frame(index, with_depth=with_depth, lens=lens.camera_for))

        readers = [partial(read, index) for index in range(len(dataset))]
    else:
        readers = [partial(read_frame, path, lens)]
    if not readers:
        raise SceneParsingError(f"{path} holds no images. Give one with files such as {', '.join(IMAGE_SUFFIXES[:3])}.")
    return readers
