"""Scenes in, the same scenes with lasting ids out; and on request, all that is remembered."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from scene_parsing_ros.geometry import Cuboid, Frame, Plane, Scene
from scene_parsing_ros.geometry.labels import FLOOR_LABELS
from scene_parsing_ros.tracking.cuboid_track import CuboidTrack, is_moving
from scene_parsing_ros.tracking.moving_track import MovingTrack
from scene_parsing_ros.tracking.plane_tracks import plane_track
from scene_parsing_ros.tracking.population import Population
from scene_parsing_ros.tracking.track import Track
from scene_parsing_ros.tracking.view import View

REWIND_NS = 10**8  # an image that is older than the last by more than this starts a new run, as when a bag loops
MIN_STEP, MAX_STEP = 0.02, 0.5  # the seconds that one frame counts for
INTERRUPTION_NS = 10**9
MEMORY_SECONDS = 600.0


@dataclass(frozen=True, eq=False)
class Tracks:
    """In the fixed frame. `seen` has the ids that the latest frame showed."""

    cuboids: tuple[Cuboid, ...]
    planes: tuple[Plane, ...]
    seen: frozenset[str]


class Tracker:
    """Ids are never used twice, not even after a reset."""

    def __init__(self, memory_seconds: float = MEMORY_SECONDS) -> None:
        self.memory_seconds = memory_seconds
        self._numbers = itertools.count()
        self._stamp_ns: int | None = None
        self._cuboids = Population[Cuboid](
            lambda first: (MovingTrack if is_moving(first) else CuboidTrack)(self._new_id(first), first)
        )
        self._planes = Population[Plane](lambda first: plane_track(self._new_id(first), first))

    def reset(self) -> None:
        self._cuboids.tracks, self._planes.tracks = [], []

    def update(self, frame: Frame, scene: Scene) -> Scene:
        """The scene, changed in nothing but its ids. A frame with no pose in the fixed frame adds nothing."""
        if frame.stamp_ns is None or frame.fixed_from_camera is None:
            parts: list[Cuboid | Plane] = [*scene.cuboids, *scene.planes]
            return scene if self._stamp_ns is None else _renamed(scene, {p.id: self._new_id(p) for p in parts})
        step_ns = frame.stamp_ns - (frame.stamp_ns if self._stamp_ns is None else self._stamp_ns)
        if step_ns < -REWIND_NS:
            self.reset()
        self._stamp_ns = frame.stamp_ns
        for track in self._cuboids.tracks:
            track.advance(min(max(step_ns, 0), INTERRUPTION_NS) / 1e9)
        view = View(scene, frame.depth if scene.scale_source == "depth" else None, frame.fixed_from_camera)
        pose = frame.fixed_from_camera[:3, :3], view.position
        cuboids = [cuboid.transformed(*pose) for cuboid in scene.cuboids]
        planes = [plane.transformed(*pose) for plane in scene.planes]
        of_cuboid = dict(zip(self._cuboids.assign(cuboids, view), cuboids, strict=True))
        of_plane = dict(zip(self._planes.assign(planes, view), planes, strict=True))
        ids = {seen.id: track.id for track, seen in of_cuboid.items()}
        ids |= {seen.id: track.id for track, seen in of_plane.items()}
        of_cuboid = {track: replace(seen, support=ids.get(seen.support, "")) for track, seen in of_cuboid.items()}
        when = frame.stamp_ns, min(max(step_ns / 1e9, MIN_STEP), MAX_STEP), round(self.memory_seconds * 1e9)
        self._cuboids.update(of_cuboid, view, *when)
        self._planes.update(of_plane, view, *when)
        return _renamed(scene, ids)

    def is_interrupted(self, frame: Frame) -> bool:
        """Whether this frame lacks a pose although one came a moment ago."""
        if frame.fixed_from_camera is not None or frame.stamp_ns is None or self._stamp_ns is None:
            return False
        return abs(frame.stamp_ns - self._stamp_ns) < INTERRUPTION_NS

    def tracks(self, *, with_new: bool = False) -> Tracks:
        """The floor, and what has been seen three times. `with_new` adds the rest of the latest frame."""
        every: list[Track[Any]] = [*self._cuboids.tracks, *self._planes.tracks]
        seen = frozenset(track.id for track in every if track.seen_ns == self._stamp_ns)
        wanted = {*FLOOR_LABELS, *(seen if with_new else ())}
        planes = tuple(track.shape for track in self._planes.tracks if track.confirmed or track.id in wanted)
        cuboids = [track.shape for track in self._cuboids.tracks if track.confirmed or track.id in wanted]
        floors = {plane.id: plane for plane in planes if plane.label in FLOOR_LABELS}
        supports = {"", *(plane.id for plane in planes), *(cuboid.id for cuboid in cuboids)}
        cuboids = [_stood_on(floors[c.support], c) if c.support in floors else c for c in cuboids]
        return Tracks(tuple(c if c.support in supports else replace(c, support="") for c in cuboids), planes, seen)

    def _new_id(self, first: Cuboid | Plane) -> str:
        if isinstance(first, Cuboid):
            return str(next(self._numbers))
        return first.label if first.label in FLOOR_LABELS else f"{first.label}_{next(self._numbers)}"


def _stood_on(floor: Plane, cuboid: Cuboid) -> Cuboid:
    """The two were averaged over different frames, which leaves a gap. A large one is another storey or a ramp."""
    gap = float(floor.distance(cuboid.center)) - cuboid.size[2] / 2
    return replace(cuboid, center=cuboid.center - gap * floor.normal) if abs(gap) < 2 * cuboid.position_std else cuboid


def _renamed(scene: Scene, ids: Mapping[str, str]) -> Scene:
    return replace(
        scene,
        cuboids=tuple(replace(c, id=ids[c.id], support=ids.get(c.support, "")) for c in scene.cuboids),
        planes=tuple(replace(plane, id=ids[plane.id]) for plane in scene.planes),
        relations=tuple(replace(found, ids=tuple(ids.get(id_, id_) for id_ in found.ids)) for found in scene.relations),
    )
