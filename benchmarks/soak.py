"""The node under a 1080p camera at 30 Hz with TF: latency, memory, and whether the refine service keeps answering."""

import itertools
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import rclpy
import typer
from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from measuring import frames_of, hardware, memory_mb, milliseconds
from rclpy.serialization import serialize_message
from rclpy.time import Time
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from scene_parsing_ros.messaging.messages import camera_messages
from scene_parsing_ros.pipeline import SceneParser
from scene_parsing_ros.ros.driver import Driver, running_node
from scene_parsing_ros.ros.messages import KIT
from scene_parsing_ros.settings import Settings

CAMERA_HZ = 30
SECONDS_A_ROOM = 2
REFINE_SECONDS = 5
STAMP = slice(4, 12)  # of a serialised message that starts with a header
MOUNT = Transform(translation=Vector3(z=1.4), rotation=Quaternion(x=-0.574, y=0.574, z=-0.413, w=0.413))


def main(minutes: float = 15, tf_hz: float = 50) -> None:
    """The rooms change every two seconds, so tracks are born and forgotten throughout."""
    frames, parser = frames_of(None, 4, 1920, 1080), SceneParser(Settings(device="cpu"))
    parse = np.mean([milliseconds(parser.parse, frame) for frame in frames * 6][4:])
    print(f"{hardware()}\none parse, alone: {parse:.0f} ms")
    with running_node(["device:=cpu"]) as node:
        node.listen("tracks")
        node.parse(frames[0])
        latencies = _start_camera(node, [camera_messages(KIT, node.header(), frame) for frame in frames], tf_hz)
        start, refines, memory = time.monotonic(), [], []
        for call in range(1, round(60 * minutes / REFINE_SECONDS) + 1):
            node.spin_until(lambda: False, start + call * REFINE_SECONDS - time.monotonic())
            responses: list[Any] = []
            refines.append(milliseconds(lambda keep: keep(node.refine(use_latest=True)), responses.append))
            assert responses[0].success, responses[0].message
            memory.append(memory_mb(node.process.pid, "VmRSS"))
            for messages in node.received.values():
                messages.clear()
        peak, figures = memory_mb(node.process.pid), {pair.key: pair.value for pair in node.statuses[-1].values}
    median, slow, worst = np.percentile(latencies, [50, 99, 100])
    print(f"{figures['images received']} images arrived; {len(latencies) / minutes / 60:.1f} scenes a second")
    print(f"stamp to output: median {median:.0f} ms, 99% {slow:.0f} ms, worst {worst:.0f} ms")
    print(f"  in parses: {median / parse:.2f}, {slow / parse:.2f}, {worst / parse:.2f}")
    print(f"  the node's own parse time, at the end: {figures['parse time (ms)']} ms")
    print(f"{len(refines)} refine calls answered: median {np.median(refines):.0f} ms, worst {max(refines):.0f} ms")
    after_a_minute = memory[min(60 // REFINE_SECONDS, len(memory)) - 1]
    print(f"memory: {after_a_minute:.0f} MB after a minute, {memory[-1]:.0f} MB at the end, peak {peak:.0f} MB")


def _start_camera(node: Driver, rooms: list[tuple[Any, Any]], tf_hz: float) -> list[float]:
    """Returns the list that each scene's latency is added to. Images are serialised once, to spare the two cores."""
    odometry = rclpy.Context()  # a participant of its own, as on a robot: beside large images, TF is lost and resent
    odometry.init()
    transforms = rclpy.create_node("odometry", context=odometry).create_publisher(TFMessage, "/tf", 100)
    clock = node.node.get_clock()
    images, latencies = [bytearray(serialize_message(image)) for image, _ in rooms], []

    def send_image() -> None:
        room = int(time.monotonic() / SECONDS_A_ROOM) % len(rooms)
        images[room][STAMP] = serialize_message(node.header())[STAMP]
        node.send(bytes(images[room]), rooms[room][1])

    def send_transform() -> None:
        own = node.header()
        header = Header(stamp=own.stamp, frame_id="odom")
        transforms.publish(
            TFMessage(transforms=[TransformStamped(header=header, child_frame_id=own.frame_id, transform=MOUNT)])
        )

    def note(message: Any) -> None:
        latencies.append((clock.now().nanoseconds - Time.from_msg(message.header.stamp).nanoseconds) / 1e6)

    node.node.create_subscription(type(node.received["cuboids"][0]), "scene_parser/cuboids", note, 10)

    def repeat(send: Callable[[], None], hz: float) -> None:
        start = time.monotonic()
        for tick in itertools.takewhile(lambda _: node.process.poll() is None, itertools.count()):
            time.sleep(max(start + tick / hz - time.monotonic(), 0))
            with suppress(Exception):  # the publishers go at the end of the run
                send()

    for job in ((send_transform, tf_hz), (send_image, CAMERA_HZ)):
        threading.Thread(target=repeat, args=job, daemon=True).start()
    return latencies


if __name__ == "__main__":
    typer.run(main)
