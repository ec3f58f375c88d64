"""The first parse graph for a scene: its terminals, their evidence, and the groups that the data suggest."""

import heapq
import math
from collections.abc import Iterator, Sequence

import numpy as np

from scene_parsing_ros.commonsense import relations
from scene_parsing_ros.commonsense.evidence import EnclosesPoints, Evidence, Observed, ObservedBox, UsualSize
from scene_parsing_ros.commonsense.graph import ParseGraph
from scene_parsing_ros.commonsense.grouping import candidate_groups
from scene_parsing_ros.commonsense.knowledge import Knowledge
from scene_parsing_ros.commonsense.nodes import (
    FLOOR_LEVEL,
    LEAN,
    LOG_SCALE,
    SHIFT,
    SLOPE_X,
    SLOPE_Y,
    YAW,
    Box,
    Node,
    Point,
    Root,
    Wall,
    X,
)
from scene_parsing_ros.commonsense.outlines import FillsOutline
from scene_parsing_ros.commonsense.support import neighbours, tucked
from scene_parsing_ros.commonsense.terminals import box_of, is_upright_wall, patch_of, wall_of
from scene_parsing_ros.commonsense.terms import Term
from scene_parsing_ros.geometry import Array, Cuboid, Plane
from scene_parsing_ros.geometry.elements import Element
from scene_parsing_ros.geometry.plane import floor_of

MIN_FORWARD = 0.5  # of a ray; an outline that is seen from above says nothing of height
COLLISION_MARGIN = 0.4  # metres; things further apart are not expected to meet
MAX_WEAK_RETREAT = 0.1
MAX_CONTACTS = 12  # of each box with other boxes, so that the graph grows no faster than the scene


def build_graph(
    cuboids: Sequence[Cuboid],
    planes: Sequence[Plane],
    camera: Point,
    evidence: Evidence,
    knowledge: Knowledge,
    alone: bool = False,
    elements: Sequence[Element] = (),
) -> ParseGraph:
    """From a scene in the floor's frame whose cuboids name their supports. If `alone`, they ignore each other."""
    spreads = {LOG_SCALE: evidence.log_scale, FLOOR_LEVEL: evidence.floor_level}
    spreads |= dict.fromkeys((SLOPE_X, SLOPE_Y), evidence.ground_slope)
    root = Root.of(floor_of(planes).id, {index: (0.0, spread) for index, spread in spreads.items()})
    boxes = [box_of(cuboid, evidence.of(cuboid.label), knowledge) for cuboid in cuboids]
    walls = [wall_of(plane, evidence) for plane in planes if is_upright_wall(plane)]
    patches: list[Node] = [patch_of(element, camera) for element in elements]
    graph = ParseGraph(root, boxes, walls, patches, [Observed(root, list(spreads))])
    graph.terms += [Observed(patch, (*patch.MOVES, *patch.TURNS)) for patch in patches]
    graph.terms += [Observed(wall, (SHIFT, YAW)) for wall in walls]
    supports: dict[str, Root | Wall | Box] = {root.id: root} | {b.id: b for b in boxes} | {w.id: w for w in walls}
    for box, cuboid in zip(boxes, cuboids, strict=True):
        box.support, own = supports.get(cuboid.support), evidence.of(cuboid.label)
        graph.terms += [ObservedBox(box, camera, box.spread[X], own), Observed(box, (YAW, LEAN))]
        if cuboid.id in evidence.outlines and evidence.outlines[cuboid.id][:, 0].min() > MIN_FORWARD:
            graph.terms.append(FillsOutline(box, camera[2], evidence.outlines[cuboid.id]))
        if cuboid.id in evidence.points:
            graph.terms.append(EnclosesPoints(box, evidence.points[cuboid.id].tolist()))
        if box.prior and knowledge.size_weight:
            graph.terms.append(UsualSize(box, box.prior, root, knowledge.size_weight * own.size_prior_share))
    gaps = _gaps(cuboids, boxes, walls, alone)
    graph.terms += [*_physics(graph, cuboids, gaps, knowledge, alone), *candidate_groups(graph, gaps, knowledge)]
    return graph


def _gaps(cuboids: Sequence[Cuboid], boxes: Sequence[Box], walls: Sequence[Wall], alone: bool) -> Array:
    """Roughly how far apart each two terminals are over the floor; boxes first, then walls."""
    centers = np.reshape([*(cuboid.center for cuboid in cuboids), *(wall.pivot for wall in walls)], (-1, 3))[:, :2]
    radii = np.array([*(np.hypot(*box.reach(0)) for box in boxes), *(wall.half_length for wall in walls)])
    gaps = np.linalg.norm(centers[:, None] - centers, axis=2) - radii - radii[:, None]
    for column, wall in enumerate(walls, start=len(boxes)):
        for row, box in enumerate(boxes):
            ahead, aside, reach, reach_aside = wall.locate(box)
            beyond_end = abs(aside) - reach_aside - wall.half_length
            gaps[row, column] = gaps[column, row] = max(abs(ahead) - reach, beyond_end)
    np.fill_diagonal(gaps, np.inf)
    if alone:
        gaps[: len(boxes), : len(boxes)] = np.inf
    return gaps


def _physics(
    graph: ParseGraph, cuboids: Sequence[Cuboid], gaps: Array, knowledge: Knowledge, alone: bool
) -> Iterator[Term]:
    tolerances = knowledge.physics
    for row, box in enumerate(graph.boxes):
        yield relations.Upright(box, tolerances.upright)
        if isinstance(box.support, Wall):
            yield relations.HangsOn(box, box.support, tolerances.hangs_on)
        elif box.support is not None:
            yield relations.StandsOn(box, box.support, tolerances.stands_on)
        for column, wall in enumerate(graph.walls, start=len(graph.boxes)):
            if gaps[row, column] < 2 * COLLISION_MARGIN or wall.half_length == math.inf:
                yield from wall_contacts([box], [wall], knowledge, alone)
    if not alone:
        yield from contacts(graph.boxes, cuboids, knowledge)


def wall_contacts(
    boxes: Sequence[Box], walls: Sequence[Wall], knowledge: Knowledge, weak: bool
) -> list[relations.ClearOfWall]:
    """A weak box cannot move a wall, yet where it is deep in one the wall is as likely wrong. It stays, unstable."""
    tolerance = knowledge.physics.no_penetration
    terms = [relations.ClearOfWall(box, w, tolerance) for box in boxes if knowledge.is_solid(box.label) for w in walls]
    return [term for term in terms if not weak or term.way_out()[0] < MAX_WEAK_RETREAT]


def contacts(boxes: Sequence[Box], cuboids: Sequence[Cuboid], knowledge: Knowledge) -> list[relations.BoxesApart]:
    """A term for each two boxes that are near and may not overlap. `cuboids` say where the boxes are now."""
    up = np.array([0.0, 0.0, 1.0])
    near: list[list[tuple[float, int]]] = [[] for _ in boxes]
    for first, second in neighbours(cuboids, COLLISION_MARGIN):
        box, other = boxes[first], boxes[second]
        stacked = box.support is other or other.support is box
        if knowledge.is_solid(box.label) and knowledge.is_solid(other.label) and not stacked:
            near[first].append((math.dist(box.values[:3], other.values[:3]), second))
    return [
        relations.BoxesApart(boxes[first], boxes[second], knowledge.physics.no_penetration)
        for first, others in enumerate(near)
        for _, second in heapq.nsmallest(MAX_CONTACTS, others)
        if not tucked(cuboids[first], cuboids[second], up, knowledge)
    ]
