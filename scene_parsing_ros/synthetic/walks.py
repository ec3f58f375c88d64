"""A camera moving through a rendered room, as a ROS 2 bag."""

import math
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Frame
from scene_parsing_ros.io.omni3d import write_dataset
from scene_parsing_ros.messaging.bag_writing import new_bag
from scene_parsing_ros.messaging.kit import BAG_KIT
from scene_parsing_ros.messaging.messages import camera_messages, header_at, image_message, tf_message
from scene_parsing_ros.synthetic.catalogue import Catalogue
from scene_parsing_ros.synthetic.datasets import RoomSeries, write_frame
from scene_parsing_ros.synthetic.lighting import Lighting
from scene_parsing_ros.synthetic.rasteriser import Rasteriser
from scene_parsing_ros.synthetic.room import Room
from scene_parsing_ros.synthetic.shots import shoot
from scene_parsing_ros.synthetic.viewpoints import Viewpoint, furniture_middle, is_free

PERIOD_NS = 10**8
SPEED = 0.03  # metres a frame, on average
CAMERA_FRAME = "camera_optical_frame"


def walk(room: Room, frames: int, heights: tuple[float, float] | None) -> list[Viewpoint]:
    """To and fro along a long free line that keeps away from the furniture's middle, looking around that middle."""
    middle, height = furniture_middle(room), room.random.uniform(*heights or (1.1, 1.4))
    lines = [np.linspace(start, end, 20) for start, end in room.random.uniform(0, room.size[:2], (300, 2, 2))]
    lines.sort(
        key=lambda line: -np.linalg.norm(line[-1] - line[0]) * np.linalg.norm(line - middle[:2], axis=1).min() ** 2
    )
    line = next((line for line in lines if all(is_free(room, np.append(at, height)) for at in line)), None)
    if line is None:
        raise SceneParsingError("There is no room to walk at this height. Give another seed.")
    viewpoints = []
    for number in range(frames):
        phase = math.pi * number * SPEED / float(np.linalg.norm(line[-1] - line[0]))
        position = np.append(line[0] + (line[-1] - line[0]) * (1 - math.cos(phase)) / 2, height)
        x, y, z = middle - position
        yaw, pitch_down = math.atan2(y, x) + 0.4 * math.sin(number / 17), 0.7 * math.atan2(-z, math.hypot(x, y))
        viewpoints.append(Viewpoint.looking(66, position, yaw, pitch_down, 0.02 * math.sin(number / 5)))
    return viewpoints


def render_walk(folder: Path, frames: int, series: RoomSeries) -> Path:
    """Write `folder/bag`, and beside it the very same frames with their labels as `dataset.json`."""
    if folder.exists() and any(folder.iterdir()):
        raise SceneParsingError(f"{folder} is not empty. Give a new folder.")
    room, rasterise = series.room(Catalogue(series.split), 0), Rasteriser()
    lighting, images, objects = Lighting.of(room), [], []
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        with new_bag(Path(scratch, "bag")) as write:
            for number, viewpoint in enumerate(tqdm(walk(room, frames, series.heights), "Rendering", mininterval=1)):
                frame, truth = shoot(rasterise, room, lighting, viewpoint)
                stamp_ns = 10**9 + number * PERIOD_NS
                images.append(write_frame(Path(scratch), number, frame, truth, 1, "png") | {"stamp_ns": stamp_ns})
                objects.append(truth.objects)
                for topic, message in _messages(frame, viewpoint, stamp_ns).items():
                    write(topic, stamp_ns, message)
        write_dataset(Path(scratch, "dataset.json"), series.info | {"name": "walk"}, images, objects)
        folder.mkdir(exist_ok=True)
        for path in Path(scratch).iterdir():
            shutil.move(path, folder)
    return folder / "bag"


def _messages(frame: Frame, viewpoint: Viewpoint, stamp_ns: int) -> dict[str, Any]:
    """By topic. `odom` is the room's frame."""
    assert frame.depth is not None
    header, pose = header_at(BAG_KIT, stamp_ns, CAMERA_FRAME), np.c_[viewpoint.room_from_camera, viewpoint.position]
    image, info = camera_messages(BAG_KIT, header, frame)
    transforms, foot = tf_message(BAG_KIT, stamp_ns, "odom", CAMERA_FRAME, pose), viewpoint.position * (1, 1, 0)
    transforms.transforms += tf_message(BAG_KIT, stamp_ns, "odom", "base_footprint", np.c_[np.eye(3), foot]).transforms
    return {
        "/tf": transforms,
        "/camera/camera_info": info,
        "/camera/depth/image_raw": image_message(BAG_KIT, header, (1000 * frame.depth).round().astype("<u2"), "16UC1"),
        "/camera/image_raw": image,
    }
