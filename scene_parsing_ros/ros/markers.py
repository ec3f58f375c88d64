"""Cuboids and planes as RViz markers."""

import zlib
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Pose, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from scene_parsing_ros.drawing.colours import UNSTABLE, Colour, colour_of
from scene_parsing_ros.geometry import Array, Cuboid, Plane
from scene_parsing_ros.geometry.cuboid import EDGES
from scene_parsing_ros.ros.messages import pose_of, xyz

LINE_WIDTH = 0.02
TEXT_HEIGHT = 0.14
BODY_ALPHA, REMEMBERED_ALPHA, PLANE_ALPHA = 0.4, 0.15, 0.2


class MarkerPainter:
    """Replaces markers in place and deletes those that have gone, since clearing them all would flicker."""

    def __init__(self) -> None:
        self._shown: set[tuple[str, int]] = set()
        self._header = Header()

    def __call__(
        self,
        header: Header,
        cuboids: Sequence[Cuboid],
        planes: Sequence[Plane],
        up: Array,
        seen: Collection[str] | None = None,
    ) -> MarkerArray:
        """Cuboids whose ids are not in `seen` are drawn fainter."""
        self._header = header
        markers: list[Marker] = []
        for cuboid in cuboids:
            markers += self._cuboid_markers(
                cuboid, up, BODY_ALPHA if seen is None or cuboid.id in seen else REMEMBERED_ALPHA
            )
        for plane in planes:
            markers += self._plane_markers(plane)
        return self._replacing_the_last(markers)

    def erase(self) -> MarkerArray:
        return self._replacing_the_last([])

    def _replacing_the_last(self, markers: list[Marker]) -> MarkerArray:
        shown = {(marker.ns, marker.id) for marker in markers}
        gone, self._shown = sorted(self._shown - shown), shown
        deletions = [Marker(header=self._header, ns=ns, id=id_, action=Marker.DELETE) for ns, id_ in gone]
        return MarkerArray(markers=markers + deletions)

    def _marker(self, namespace: str, id_: str, colour: Colour, alpha: float, **fields: Any) -> Marker:
        red, green, blue = (channel / 255 for channel in colour)
        number, color = zlib.crc32(id_.encode()) >> 1, ColorRGBA(r=red, g=green, b=blue, a=alpha)
        return Marker(header=self._header, ns=namespace, id=number, color=color, **fields)

    def _cuboid_markers(self, cuboid: Cuboid, up: Array, alpha: float) -> Iterator[Marker]:
        colour = colour_of(cuboid.label)
        warning_colour = colour if cuboid.stable else UNSTABLE
        body = {"type": Marker.CUBE, "pose": pose_of(cuboid), "scale": xyz(Vector3, cuboid.size)}
        yield self._marker("cuboids", cuboid.id, colour, alpha, **body)
        corners = [xyz(Point, corner) for corner in cuboid.corners]
        edges = {"type": Marker.LINE_LIST, "points": [corners[i] for i in EDGES.flat], "scale": Vector3(x=LINE_WIDTH)}
        yield self._marker("edges", cuboid.id, warning_colour, 1.0, **edges)
        # On lines of their own, because RViz 2 draws spaces far too wide.
        text = "\n".join(cuboid.label.split() + ([] if cuboid.stable else ["unstable"]))
        above = Pose(position=xyz(Point, cuboid.center + up * (cuboid.reach(up) + TEXT_HEIGHT)))
        label = {"type": Marker.TEXT_VIEW_FACING, "text": text, "pose": above, "scale": Vector3(z=TEXT_HEIGHT)}
        yield self._marker("labels", cuboid.id, warning_colour, 1.0, **label)

    def _plane_markers(self, plane: Plane) -> Iterator[Marker]:
        """A fan of triangles, since the polygons are convex. A ceiling is only outlined: it would hide the room."""
        corners, colour = [xyz(Point, corner) for corner in plane.polygon], colour_of(plane.label)
        outline = {"type": Marker.LINE_STRIP, "points": corners + corners[:1], "scale": Vector3(x=LINE_WIDTH / 2)}
        yield self._marker("outlines", plane.id, colour, 0.7, **outline)
        points = [corners[index] for last in range(2, len(corners)) for index in (0, last - 1, last)]
        if points and plane.label != "ceiling":
            fan = {"type": Marker.TRIANGLE_LIST, "points": points, "scale": xyz(Vector3, np.ones(3))}
            yield self._marker("planes", plane.id, colour, PLANE_ALPHA, **fan)
