"""Sensor messages without ROS, as a bag's reader makes them."""

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

TYPES = get_typestore(Stores.ROS2_JAZZY)
LEVEL = Rotation.from_matrix([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # a level camera's optical frame in its robot's


def new(kind, *fields):
    return TYPES.types[kind.replace("/", "/msg/")](*fields)


def header(seconds, frame):
    return new("std_msgs/Header", new("builtin_interfaces/Time", *divmod(round(seconds * 1e9), 10**9)), frame)


def image(pixels, encoding="rgb8", seconds=1, frame="camera"):
    data, big_endian = np.frombuffer(pixels.tobytes(), np.uint8), int(pixels.dtype.byteorder == ">")
    height, width = pixels.shape[:2]
    return new("sensor_msgs/Image", header(seconds, frame), height, width, encoding, big_endian, pixels[0].nbytes, data)


def compressed(data, name, seconds=1):
    return new("sensor_msgs/CompressedImage", header(seconds, "camera"), name, np.frombuffer(data, np.uint8))


def info(camera):
    lens = ("plumb_bob", np.zeros(5), camera.matrix.ravel(), np.eye(3).ravel(), np.zeros(12))
    whole = new("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
    return new("sensor_msgs/CameraInfo", header(0, "camera"), camera.height, camera.width, *lens, 0, 0, whole)


def tf(parent, child, seconds=0, shift=(0, 0, 0), turn=None):
    quaternion = new("geometry_msgs/Quaternion", *((0, 0, 0, 1) if turn is None else turn.as_quat()))
    pose = new("geometry_msgs/Transform", new("geometry_msgs/Vector3", *shift), quaternion)
    return new("tf2_msgs/TFMessage", [new("geometry_msgs/TransformStamped", header(seconds, parent), child, pose)])


def write_bag(path, messages, storage="mcap", compression=None):
    """`messages` are (seconds, topic, message), or have bytes as a message of a topic that came before."""
    if storage == "ros1":
        writer, types = rosbag1.Writer(path), {}
        writer.chunk_threshold = 20_000
        if compression:
            writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
    else:
        writer, types = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage.upper()]), {}
        if compression:
            writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        for seconds, topic, message in messages:
            if topic not in types:
                types[topic] = writer.add_connection(topic, message.__msgtype__, typestore=TYPES)
            if not isinstance(message, bytes):
                message = bytes(TYPES.serialize_cdr(message, message.__msgtype__))
                message = TYPES.cdr_to_ros1(message, types[topic].msgtype) if storage == "ros1" else message
            writer.write(types[topic], round(seconds * 1e9), message)
    return path
