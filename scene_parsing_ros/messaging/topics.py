"""What each of the node's topics says about a frame."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from scene_parsing_ros.drawing.overlay import draw_overlay
from scene_parsing_ros.geometry import Array, Cuboid, Frame, Scene, camera_from_level
from scene_parsing_ros.geometry.transforms import BODY_FROM_OPTICAL
from scene_parsing_ros.messaging.kit import Kit
from scene_parsing_ros.messaging.markers import MarkerPainter
from scene_parsing_ros.messaging.messages import cuboid_array, detection_array, image_message, plane_array, point_cloud
from scene_parsing_ros.physics.stability import stability_score
from scene_parsing_ros.tracking.obstacles import Obstacles
from scene_parsing_ros.tracking.tracker import Tracker

TYPE_OF_TOPIC = {
    "planes": "PlaneArray",
    "cuboids": "CuboidArray",
    "detections": "Detection3DArray",
    "tracked_planes": "PlaneArray",
    "tracks": "CuboidArray",
    "markers": "MarkerArray",
    "obstacles": "PointCloud2",
    "cleared": "PointCloud2",
    "overlay": "Image",
}
FIXED_UP = np.array([0.0, 0.0, 1.0])


def in_named_frame(scene: Scene, frame: Frame) -> Scene:
    """The scene in the axes of the TF frame that its image names."""
    return scene.turned(BODY_FROM_OPTICAL) if frame.x_forward else scene


class Topics:
    def __init__(self, kit: Kit) -> None:
        self._kit, self.paint, self._obstacles = kit, MarkerPainter(kit), Obstacles()

    def offers(
        self,
        header: Any,
        frame: Frame,
        scene: Scene,
        tracker: Tracker,
        fixed_frame: str,
        is_solid: Callable[[str], bool],
    ) -> Iterator[tuple[str, Callable[[], Any]]]:
        """Each topic that has something to say, and how to make its message. `scene` is in the optical frame."""
        kit = self._kit
        named, fixed = in_named_frame(scene, frame), kit.Header(stamp=header.stamp, frame_id=fixed_frame)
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

        yield ("planes", lambda: plane_array(kit, header, named.planes))
        yield ("cuboids", lambda: cuboid_array(kit, header, named.cuboids, scene.stability, scene.scale_source))
        yield ("detections", lambda: detection_array(kit, header, named.cuboids))
        if tracked:
            yield ("tracked_planes", lambda: plane_array(kit, fixed, tracks().planes))
            yield ("tracks", lambda: _track_array(kit, fixed, tracks().cuboids, scene.scale_source))
            yield (
                "markers",
                lambda: self.paint(fixed, with_new().cuboids, with_new().planes, FIXED_UP, with_new().seen),
            )
        elif not tracker.is_interrupted(frame):
            yield ("markers", lambda: self.paint(header, named.cuboids, named.planes, named.up))
        if not tracker.is_interrupted(frame):  # or one late transform would blink every track away
            yield ("obstacles", lambda: point_cloud(kit, header, clouds()[0]))
            yield ("cleared", lambda: point_cloud(kit, header, clouds()[1]))
        yield ("overlay", lambda: image_message(kit, header, draw_overlay(frame.image, scene)))

    def _clouds(self, cuboids: Sequence[Cuboid], level_from_camera: Array, frame: Frame) -> tuple[Array, Array]:
        """In the image's frame, since a costmap measures ranges from a cloud's origin."""
        rotation, position = level_from_camera[:3, :3], level_from_camera[:3, 3]
        rotation = rotation @ BODY_FROM_OPTICAL.T if frame.x_forward else rotation
        filled, vacated = self._obstacles.update(cuboids, position, frame.stamp_ns or 0)
        return (filled - position) @ rotation, (vacated - position) @ rotation


def _track_array(kit: Kit, header: Any, cuboids: Sequence[Cuboid], scale_source: str) -> Any:
    return cuboid_array(kit, header, cuboids, stability_score([cuboid.stable for cuboid in cuboids]), scale_source)
