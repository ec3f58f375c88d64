"""The node's publishers. A message is made only if someone listens for it."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from rclpy.node import Node
from rclpy.qos_overriding_options import QoSOverridingOptions
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import Header
from vision_msgs.msg import Detection3DArray
from visualization_msgs.msg import MarkerArray

import scene_parsing_ros.msg as msg
from scene_parsing_ros.drawing.overlay import draw_overlay
from scene_parsing_ros.geometry import Array, Cuboid, Frame, Scene, camera_from_level
from scene_parsing_ros.geometry.transforms import BODY_FROM_OPTICAL
from scene_parsing_ros.physics.stability import stability_score
from scene_parsing_ros.ros.markers import MarkerPainter
from scene_parsing_ros.ros.messages import cuboid_array, detection_array, image_message, plane_array, point_cloud
from scene_parsing_ros.tracking.obstacles import Obstacles
from scene_parsing_ros.tracking.tracker import Tracker

QUEUE = 5
KINDS = {
    "planes": msg.PlaneArray,
    "cuboids": msg.CuboidArray,
    "detections": Detection3DArray,
    "tracked_planes": msg.PlaneArray,
    "tracks": msg.CuboidArray,
    "markers": MarkerArray,
    "obstacles": PointCloud2,
    "cleared": PointCloud2,
    "overlay": Image,
}
FIXED_UP = np.array([0.0, 0.0, 1.0])


def in_named_frame(scene: Scene, frame: Frame) -> Scene:
    """The scene in the axes of the TF frame that its image names."""
    return scene.turned(BODY_FROM_OPTICAL) if frame.x_forward else scene


class Outputs:
    def __init__(self, node: Node) -> None:
        options = QoSOverridingOptions.with_default_policies()
        self._publishers = {
            name: node.create_publisher(kind, f"~/{name}", QUEUE, qos_overriding_options=options)
            for name, kind in KINDS.items()
        }
        self._paint, self._obstacles = MarkerPainter(), Obstacles()

    def publish(
        self,
        header: Header,
        frame: Frame,
        scene: Scene,
        tracker: Tracker,
        fixed_frame: str,
        is_solid: Callable[[str], bool],
    ) -> None:
        """`scene` is in the optical frame."""
        named, fixed = in_named_frame(scene, frame), Header(stamp=header.stamp, frame_id=fixed_frame)
        tracks, with_new = cache(tracker.tracks), cache(lambda: tracker.tracks(with_new=True))
        tracked = frame.fixed_from_camera is not None

        @cache
        def clouds() -> tuple[Array, Array]:
            if frame.fixed_from_camera is not None:
                pose, cuboids = frame.fixed_from_camera, with_new().cuboids
            else:
                pose = np.column_stack([camera_from_level(scene.up).T, np.zeros(3)])
                cuboids = scene.turned(pose[:, :3]).cuboids
            return self._clouds([cuboid for cuboid in cuboids if is_solid(cuboid.label)], pose, frame)

        self._offer("planes", lambda: plane_array(header, named.planes))
        self._offer("cuboids", lambda: cuboid_array(header, named.cuboids, scene.stability, scene.scale_source))
        self._offer("detections", lambda: detection_array(header, named.cuboids))
        if tracked:
            self._offer("tracked_planes", lambda: plane_array(fixed, tracks().planes))
            self._offer("tracks", lambda: _track_array(fixed, tracks().cuboids, scene.scale_source))
            self._offer(
                "markers", lambda: self._paint(fixed, with_new().cuboids, with_new().planes, FIXED_UP, with_new().seen)
            )
        elif not tracker.is_interrupted(frame):
            self._offer("markers", lambda: self._paint(header, named.cuboids, named.planes, named.up))
        if not tracker.is_interrupted(frame):  # or one late transform would blink every track away
            self._offer("obstacles", lambda: point_cloud(header, clouds()[0]))
            self._offer("cleared", lambda: point_cloud(header, clouds()[1]))
        self._offer("overlay", lambda: image_message(header, draw_overlay(frame.image, scene)))

    def erase_markers(self) -> None:
        self._offer("markers", self._paint.erase)

    def _clouds(self, cuboids: Sequence[Cuboid], level_from_camera: Array, frame: Frame) -> tuple[Array, Array]:
        """In the image's frame, since a costmap measures ranges from a cloud's origin."""
        rotation, position = level_from_camera[:3, :3], level_from_camera[:3, 3]
        rotation = rotation @ BODY_FROM_OPTICAL.T if frame.x_forward else rotation
        filled, vacated = self._obstacles.update(cuboids, position, frame.stamp_ns or 0)
        return (filled - position) @ rotation, (vacated - position) @ rotation

    def _offer(self, name: str, make: Callable[[], Any]) -> None:
        if self._publishers[name].get_subscription_count():
            self._publishers[name].publish(make())


def _track_array(header: Header, cuboids: Sequence[Cuboid], scale_source: str) -> Any:
    return cuboid_array(header, cuboids, stability_score([cuboid.stable for cuboid in cuboids]), scale_source)
