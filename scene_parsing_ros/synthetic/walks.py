"""A camera moving through a rendered room, as a ROS 2 bag."""

import math
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation
from tqdm import tqdm

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Array, Frame
from scene_parsing_ros.io.omni3d import write_dataset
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
TYPES = get_typestore(Stores.ROS2_JAZZY)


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
    """Write `folder/bag`, and beside it the same frames with their labels as `dataset.json`."""
    if folder.exists() and any(folder.iterdir()):
        raise SceneParsingError(f"{folder} is not empty. Give a new folder.")
    room, rasterise = series.room(Catalogue(series.split), 0), Rasteriser()
    lighting, images, objects = Lighting.of(room), [], []
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        with Writer(Path(scratch, "bag"), version=8, storage_plugin=StoragePlugin.MCAP) as bag:
            connections: dict[str, Any] = {}
            for number, viewpoint in enumerate(tqdm(walk(room, frames, series.heights), "Rendering", mininterval=1)):
                frame, truth = shoot(rasterise, room, lighting, viewpoint)
                stamp_ns = 10**9 + number * PERIOD_NS
                images.append(write_frame(Path(scratch), number, frame, truth) | {"stamp_ns": stamp_ns})
                objects.append(truth.objects)
                for topic, message in _messages(frame, viewpoint, stamp_ns).items():
                    kind = message.__msgtype__
                    if topic not in connections:
                        connections[topic] = bag.add_connection(topic, kind, typestore=TYPES)
                    bag.write(connections[topic], stamp_ns, TYPES.serialize_cdr(message, kind))
        write_dataset(Path(scratch, "dataset.json"), series.info | {"name": "walk"}, images, objects)
        folder.mkdir(exist_ok=True)
        for path in Path(scratch).iterdir():
            shutil.move(path, folder)
    return folder / "bag"


def _new(kind: str, *fields: Any) -> Any:
    package, name = kind.split("/")
    return TYPES.types[f"{package}/msg/{name}"](*fields)


def _messages(frame: Frame, viewpoint: Viewpoint, stamp_ns: int) -> dict[str, Any]:
    """By topic. `odom` is the room's frame."""
    assert frame.depth is not None
    stamp = _new("builtin_interfaces/Time", *divmod(stamp_ns, 10**9))
    header, camera = _new("std_msgs/Header", stamp, CAMERA_FRAME), frame.camera

    def image(encoding: str, pixels: Array) -> Any:
        data = np.frombuffer(pixels.tobytes(), np.uint8)
        return _new("sensor_msgs/Image", header, camera.height, camera.width, encoding, 0, pixels[0].nbytes, data)

    lens = (
        "plumb_bob",
        np.zeros(5),
        camera.matrix.ravel(),
        np.eye(3).ravel(),
        np.c_[camera.matrix, np.zeros(3)].ravel(),
    )
    whole = _new("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
    rotation = _new("geometry_msgs/Quaternion", *Rotation.from_matrix(viewpoint.room_from_camera).as_quat())
    pose = _new("geometry_msgs/Transform", _new("geometry_msgs/Vector3", *viewpoint.position), rotation)
    transform = _new("geometry_msgs/TransformStamped", _new("std_msgs/Header", stamp, "odom"), CAMERA_FRAME, pose)
    return {
        "/tf": _new("tf2_msgs/TFMessage", [transform]),
        "/camera/camera_info": _new("sensor_msgs/CameraInfo", header, camera.height, camera.width, *lens, 0, 0, whole),
        "/camera/depth/image_raw": image("16UC1", (1000 * frame.depth).round().astype("<u2")),
        "/camera/image_raw": image("rgb8", frame.image),
    }
