"""Cuboids and planes as RViz markers."""

import zlib
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from scene_parsing_ros.drawing.colours import UNSTABLE, Colour, colour_of
from scene_parsing_ros.geometry import Array, Cuboid, Plane
from scene_parsing_ros.geometry.cuboid import EDGES
from scene_parsing_ros.messaging.kit import Kit
from scene_parsing_ros.messaging.messages import pose_of, xyz

CUBE, LINE_STRIP, LINE_LIST, TEXT_VIEW_FACING, TRIANGLE_LIST, DELETE = 1, 4, 5, 9, 11, 2  # as Marker numbers them
LINE_WIDTH = 0.02
TEXT_HEIGHT = 0.14
BODY_ALPHA, REMEMBERED_ALPHA, PLANE_ALPHA = 0.4, 0.15, 0.2


class MarkerPainter:
    """Replaces markers in place and deletes those that have gone, since clearing them all would flicker."""

    def __init__(self, kit: Kit) -> None:
        self._kit = kit
        self._shown: set[tuple[str, int]] = set()
        self._header = self._kit.Header()

    def __call__(
        self,
        header: Any,
        cuboids: Sequence[Cuboid],
        planes: Sequence[Plane],
        up: Array,
        seen: Collection[str] | None = None,
    ) -> Any:
        """Cuboids whose ids are not in `seen` are drawn fainter."""
        self._header = header
        markers: list[Any] = []
        for cuboid in cuboids:
            markers += self._cuboid_markers(
                cuboid, up, BODY_ALPHA if seen is None or cuboid.id in seen else REMEMBERED_ALPHA
            )
        for plane in planes:
            markers += self._plane_markers(plane)
        return self._replacing_the_last(markers)

    def erase(self) -> Any:
        return self._replacing_the_last([])

    def _replacing_the_last(self, markers: list[Any]) -> Any:
        shown = {(marker.ns, marker.id) for marker in markers}
        gone, self._shown = sorted(self._shown - shown), shown
        deletions = [self._kit.Marker(header=self._header, ns=ns, id=id_, action=DELETE) for ns, id_ in gone]
        return self._kit.MarkerArray(markers=markers + deletions)

    def _marker(self, namespace: str, id_: str, colour: Colour, alpha: float, **fields: Any) -> Any:
        red, green, blue = (channel / 255 for channel in colour)
        number, color = zlib.crc32(id_.encode()) >> 1, self._kit.ColorRGBA(r=red, g=green, b=blue, a=alpha)
        return self._kit.Marker(header=self._header, ns=namespace, id=number, color=color, **fields)

    def _cuboid_markers(self, cuboid: Cuboid, up: Array, alpha: float) -> Iterator[Any]:
        colour = colour_of(cuboid.label)
        warning_colour = colour if cuboid.stable else UNSTABLE
        body = {"type": CUBE, "pose": pose_of(self._kit, cuboid), "scale": xyz(self._kit.Vector3, cuboid.size)}
        yield self._marker("cuboids", cuboid.id, colour, alpha, **body)
        corners = [xyz(self._kit.Point, corner) for corner in cuboid.corners]
        edges = {
            "type": LINE_LIST,
            "points": [corners[i] for i in EDGES.flat],
            "scale": self._kit.Vector3(x=LINE_WIDTH),
        }
        yield self._marker("edges", cuboid.id, warning_colour, 1.0, **edges)
        # On lines of their own, because RViz 2 draws spaces far too wide.
        text = "\n".join(cuboid.label.split() + ([] if cuboid.stable else ["unstable"]))
        above = self._kit.Pose(position=xyz(self._kit.Point, cuboid.center + up * (cuboid.reach(up) + TEXT_HEIGHT)))
        label = {"type": TEXT_VIEW_FACING, "text": text, "pose": above, "scale": self._kit.Vector3(z=TEXT_HEIGHT)}
        yield self._marker("labels", cuboid.id, warning_colour, 1.0, **label)

    def _plane_markers(self, plane: Plane) -> Iterator[Any]:
        """A fan of triangles, since the polygons are convex. A ceiling is only outlined: it would hide the room."""
        corners, colour = [xyz(self._kit.Point, corner) for corner in plane.polygon], colour_of(plane.label)
        outline = {"type": LINE_STRIP, "points": corners + corners[:1], "scale": self._kit.Vector3(x=LINE_WIDTH / 2)}
        yield self._marker("outlines", plane.id, colour, 0.7, **outline)
        points = [corners[index] for last in range(2, len(corners)) for index in (0, last - 1, last)]
        if points and plane.label != "ceiling":
            fan = {"type": TRIANGLE_LIST, "points": points, "scale": xyz(self._kit.Vector3, np.ones(3))}
            yield self._marker("planes", plane.id, colour, PLANE_ALPHA, **fan)
