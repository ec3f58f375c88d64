"""Rendered rooms as an Omni3D dataset."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Frame, TrueObject, Truth
from scene_parsing_ros.io.images import write_image
from scene_parsing_ros.io.omni3d import Dataset, Record, write_dataset
from scene_parsing_ros.io.scenes import plane_record
from scene_parsing_ros.synthetic.catalogue import Catalogue, Split
from scene_parsing_ros.synthetic.daylight import Daylight
from scene_parsing_ros.synthetic.dropping import dropped_room
from scene_parsing_ros.synthetic.furnishing import furnished_room
from scene_parsing_ros.synthetic.lighting import Lighting
from scene_parsing_ros.synthetic.rasteriser import Rasteriser
from scene_parsing_ros.synthetic.room import Room
from scene_parsing_ros.synthetic.shots import CLASS_NAMES, STREET_CLASS_NAMES, shoot
from scene_parsing_ros.synthetic.streets import Street, random_street
from scene_parsing_ros.synthetic.viewpoints import random_viewpoint, street_viewpoint

VIEWS_PER_ROOM = 3
ROOMS_PER_SAVE = 250
DEPTH_STRIDE = 2


@dataclass(frozen=True)
class RoomSeries:
    """An endless, seeded series of rooms or streets. `heights` are the lowest and highest camera."""

    split: Split = "train"
    seed: int = 0
    heights: tuple[float, float] | None = None
    dropped: bool = False
    streets: bool = False

    def room(self, catalogue: Catalogue, number: int) -> Room:
        arrange = random_street if self.streets else dropped_room if self.dropped else furnished_room
        return arrange(catalogue, np.random.default_rng([self.seed, self.split == "test", number]))

    @property
    def info(self) -> Record:
        name = "streets" if self.streets else "dropped rooms" if self.dropped else "rooms"
        info = {"name": name, "split": self.split, "seed": self.seed}
        heights = self.heights and list(self.heights)
        return info | {
            "heights": heights,
            "label_names": list(STREET_CLASS_NAMES if self.streets else CLASS_NAMES),
            "fronts_known": True,
        }


def render_dataset(folder: Path, frames: int, series: RoomSeries) -> Path:
    """Write `folder/dataset.json` and its images. A shorter or interrupted run of the same series is continued."""
    path, info = folder / "dataset.json", series.info
    images, objects = _finished(path, info)
    catalogue, rasterise = Catalogue(series.split), Rasteriser()
    progress = tqdm(desc="Rendering", total=frames, initial=len(images), mininterval=1)
    while len(images) < frames:
        number, done = divmod(len(images), VIEWS_PER_ROOM)
        shots = _shots(rasterise, series.room(catalogue, number), series.heights)
        for frame, truth in shots[done:][: frames - len(images)]:
            images.append(write_frame(folder, len(images), frame, truth))
            objects.append(truth.objects)
            progress.update()
        if len(images) == frames or (number + 1) % ROOMS_PER_SAVE == 0:
            write_dataset(path, info, images, objects)
    progress.close()
    return path


def _shots(rasterise: Rasteriser, room: Room, heights: tuple[float, float] | None) -> list[tuple[Frame, Truth]]:
    if isinstance(room, Street):
        daylight = Daylight.of(room)
        return [shoot(rasterise, room, daylight, street_viewpoint(room, heights)) for _ in range(VIEWS_PER_ROOM)]
    lighting = Lighting.of(room)
    return [shoot(rasterise, room, lighting, random_viewpoint(room, heights)) for _ in range(VIEWS_PER_ROOM)]


def _finished(path: Path, info: Record) -> tuple[list[Record], list[tuple[TrueObject, ...]]]:
    if not path.exists():
        if path.parent.exists() and any(path.parent.iterdir()):
            raise SceneParsingError(f"{path.parent} holds other files. Give a new folder.")
        write_dataset(path, info, [], [])
    dataset = Dataset(path)
    if dataset.info != info:
        raise SceneParsingError(f"{path} was made with other options. Give the same ones, or another folder.")
    return dataset.images, [dataset.objects(index) for index in range(len(dataset))]


def write_frame(
    folder: Path, number: int, frame: Frame, truth: Truth, depth_stride: int = DEPTH_STRIDE, suffix: str = "jpg"
) -> Record:
    """Save a rendered frame's images, and return its entry in the dataset."""
    assert frame.depth is not None and frame.up is not None and truth.classes is not None
    paths = {
        "file_path": f"rgb/{number:06}.{suffix}",
        "depth_path": f"depth/{number:06}.png",
        "label_path": f"labels/{number:06}.png",
    }
    millimetres = (1000 * frame.depth[::depth_stride, ::depth_stride]).round().astype(np.uint16)
    for path, image in zip(paths.values(), (frame.image, millimetres, truth.classes), strict=True):
        write_image(folder / path, image)
    return {
        "id": number,
        "width": frame.camera.width,
        "height": frame.camera.height,
        "K": frame.camera.matrix.round(4).tolist(),
        **paths,
        "depth_stride": depth_stride,
        "up": frame.up.round(6).tolist(),
        "camera_height": frame.camera_height,
        "planes": [plane_record(plane) for plane in truth.planes or ()],
    }
