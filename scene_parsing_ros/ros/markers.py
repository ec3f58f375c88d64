"""A scene as RViz markers."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Pose, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from scene_parsing_ros.drawing.colours import UNSTABLE, Colour, colour_of
from scene_parsing_ros.drawing.strokes import cuboid_caption
from scene_parsing_ros.geometry import Scene
from scene_parsing_ros.geometry.cuboid import EDGES
from scene_parsing_ros.ros.messages import pose_of, xyz

LINE_WIDTH = 0.02
TEXT_HEIGHT = 0.14


class MarkerPainter:
    """Replaces markers in place and deletes those that have gone, since clearing them all would flicker."""

    def __init__(self) -> None:
        self._shown: set[tuple[str, int]] = set()

    def __call__(self, header: Header, scene: Scene) -> MarkerArray:
        markers = [*_cuboid_markers(header, scene), *_plane_markers(header, scene)]
        shown = {(marker.ns, marker.id) for marker in markers}
        gone = [Marker(header=header, ns=ns, id=id_, action=Marker.DELETE) for ns, id_ in sorted(self._shown - shown)]
        self._shown = shown
        return MarkerArray(markers=markers + gone)


def _marker(header: Header, namespace: str, number: int, colour: Colour, alpha: float, **fields: Any) -> Marker:
    red, green, blue = (channel / 255 for channel in colour)
    return Marker(header=header, ns=namespace, id=number, color=ColorRGBA(r=red, g=green, b=blue, a=alpha), **fields)


def _cuboid_markers(header: Header, scene: Scene) -> Iterator[Marker]:
    for number, cuboid in enumerate(scene.cuboids):
        colour = colour_of(cuboid.label)
        body = {"type": Marker.CUBE, "pose": pose_of(cuboid), "scale": xyz(Vector3, cuboid.size)}
        yield _marker(header, "cuboids", number, colour, 0.35, **body)
        corners = [xyz(Point, corner) for corner in cuboid.corners]
        edges = {"type": Marker.LINE_LIST, "points": [corners[i] for i in EDGES.flat], "scale": Vector3(x=LINE_WIDTH)}
        yield _marker(header, "edges", number, colour if cuboid.stable else UNSTABLE, 1.0, **edges)
        text, text_colour = cuboid_caption(cuboid)
        above = Pose(position=xyz(Point, cuboid.center + scene.up * (cuboid.reach(scene.up) + TEXT_HEIGHT)))
        label = {"type": Marker.TEXT_VIEW_FACING, "text": text, "pose": above, "scale": Vector3(z=TEXT_HEIGHT)}
        yield _marker(header, "labels", number, text_colour, 1.0, **label)


def _plane_markers(header: Header, scene: Scene) -> Iterator[Marker]:
    """Fans of triangles: the polygons are convex."""
    for number, plane in enumerate(scene.planes):
        corners = [xyz(Point, corner) for corner in plane.polygon]
        points = [corners[index] for last in range(2, len(corners)) for index in (0, last - 1, last)]
        fan = {"type": Marker.TRIANGLE_LIST, "points": points, "scale": xyz(Vector3, np.ones(3))}
        yield _marker(header, "planes", number, colour_of(plane.label), 0.25, **fan)
