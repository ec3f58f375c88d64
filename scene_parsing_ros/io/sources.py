"""The frames in an image file, a folder, a dataset, a video or a bag."""

import itertools
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Frame, Pixels
from scene_parsing_ros.geometry.camera import usual_camera
from scene_parsing_ros.io.bags import Outcome, bag_frames
from scene_parsing_ros.io.calibration import Lens
from scene_parsing_ros.io.camera_axes import UpEstimator, assume_upright
from scene_parsing_ros.io.images import IMAGE_SUFFIXES, check_size, exif_camera, read_image
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.io.recording import bag_files
from scene_parsing_ros.settings import Settings

VIDEO_SUFFIXES = (".mp4", ".mov", ".mkv", ".avi", ".webm", ".m4v")


def read_frames(
    path: Path, lens: Lens, settings: Settings, topic: str | None = None, estimate_up: UpEstimator = assume_upright
) -> Iterator[Outcome]:
    """Each frame or, in its place, why it cannot be read, so that one bad frame does not cost the others."""
    if not path.exists():
        raise SceneParsingError(f"{path} does not exist. Give an image, a folder, a video, a bag or an Omni3D JSON.")
    if bag_files(path):
        return bag_frames(path, topic, lens, settings, estimate_up)
    if path.is_dir():
        files = sorted(f for f in path.iterdir() if f.suffix.lower() in IMAGE_SUFFIXES and not f.name.startswith("."))
        return (_attempt(partial(read_frame, file, lens, index)) for index, file in enumerate(files))
    if path.suffix.lower() == ".json":
        dataset = Dataset(path)
        return (_attempt(partial(_dataset_frame, dataset, i, lens, settings.depth)) for i in range(len(dataset)))
    if path.suffix.lower() in VIDEO_SUFFIXES:
        return _video_frames(path, lens)
    return iter([read_frame(path, lens)])


def _attempt(read: Callable[[], Frame]) -> Outcome:
    try:
        return read()
    except SceneParsingError as error:
        return error


def read_frame(path: Path | str, lens: Lens | None = None, index: int = 0) -> Frame:
    """A photograph, with its lens from `lens` or its EXIF data. With neither, the parser will estimate it."""
    path, lens = Path(path), lens or Lens()
    image = read_image(path)
    if lens == Lens() and (camera := exif_camera(path, image.shape[1], image.shape[0])):
        return Frame(image, camera, id=index, source=str(path), calibration="exif")
    if lens == Lens():
        return Frame(image, usual_camera(*image.shape[1::-1]), id=index, source=str(path), calibration="estimated")
    return _through_lens(image, lens, path, index)


def _through_lens(image: Pixels, lens: Lens, path: Path, index: int) -> Frame:
    camera = lens.camera_for(image.shape[1], image.shape[0])
    if camera is None:
        raise SceneParsingError(f"{path} has no calibration. Give --calibration FILE, or --fov DEGREES (horizontal).")
    return lens.undistort(Frame(image, camera, id=index, source=str(path)))


def _dataset_frame(dataset: Dataset, index: int, lens: Lens, with_depth: bool) -> Frame:
    if lens == Lens() and dataset.images[index].get("K") is None:
        return replace(dataset.frame(index, with_depth=with_depth, lens=usual_camera), calibration="estimated")
    return lens.undistort(dataset.frame(index, with_depth=with_depth, lens=lens.camera_for))


def _video_frames(path: Path, lens: Lens) -> Iterator[Frame]:
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # quiet
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
    video = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    if not video.isOpened():
        raise SceneParsingError(f"Cannot read {path} as a video. Give a complete file in a common format.")
    check_size(int(video.get(cv2.CAP_PROP_FRAME_WIDTH)), int(video.get(cv2.CAP_PROP_FRAME_HEIGHT)))
    for index in itertools.count():
        found, bgr = video.read()
        if not found:
            break
        frame = _through_lens(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), lens, path, index)
        yield replace(frame, stamp_ns=round(video.get(cv2.CAP_PROP_POS_MSEC) * 1e6))
    if index < 0.9 * (stated := video.get(cv2.CAP_PROP_FRAME_COUNT)):  # containers only estimate it
        raise SceneParsingError(
            f"{path} ends at frame {index} of {stated:.0f}, so the result is partial. Copy it again."
        )
