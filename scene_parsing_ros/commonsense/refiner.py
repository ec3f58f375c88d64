"""Refinement: build the parse graph, search it, and let Bullet judge the result."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from scene_parsing_ros.commonsense.building import build_graph, contacts, wall_contacts
from scene_parsing_ros.commonsense.ddmcmc import Chain
from scene_parsing_ros.commonsense.evidence import Evidence
from scene_parsing_ros.commonsense.graph import ParseGraph
from scene_parsing_ros.commonsense.knowledge import Knowledge
from scene_parsing_ros.commonsense.least_squares import solve
from scene_parsing_ros.commonsense.nodes import LOG_SCALE, SLOPE_X, SLOPE_Y, Patch, Point, Z
from scene_parsing_ros.commonsense.relations import Apart
from scene_parsing_ros.commonsense.settling import settle, steady
from scene_parsing_ros.commonsense.support import with_supports
from scene_parsing_ros.commonsense.terminals import cuboid_of, element_of, plane_of
from scene_parsing_ros.commonsense.terms import Relation
from scene_parsing_ros.commonsense.verdicts import with_verdicts
from scene_parsing_ros.commonsense.wall_ends import shortened_walls
from scene_parsing_ros.geometry import CONFIDENT, Array, Cuboid, Plane, camera_from_level
from scene_parsing_ros.geometry.elements import Element
from scene_parsing_ros.geometry.outlines import level_hull
from scene_parsing_ros.geometry.plane import floor_of
from scene_parsing_ros.geometry.scene import RelationReport
from scene_parsing_ros.physics.stability import stability_score
from scene_parsing_ros.physics.world import World
from scene_parsing_ros.settings import Priors

PAPER_ITERATIONS = 2000
REPAIRS = 2
HELD = 1e-5  # a slope that stays as it is, of ground that is still uneven
VARIANTS: dict[Priors, dict[str, Any]] = {
    "both": {},
    "type-ii": {"size_weight": 0},
    "none": {"size_weight": 0, "relations": {}},
}


@dataclass(frozen=True, eq=False)
class Refinement:
    """Cuboids and planes in their given order and frame. `scale` is what every length was multiplied by."""

    cuboids: tuple[Cuboid, ...]
    planes: tuple[Plane, ...]
    relations: tuple[RelationReport, ...] = ()
    scale: float = 1.0
    elements: tuple[Element, ...] = ()

    @property
    def stability(self) -> float:
        return stability_score([cuboid.stable for cuboid in self.cuboids if cuboid.score >= CONFIDENT])


class Refiner:
    """Takes cuboids and planes with unique ids, in any frame. One thread at a time may use it.

    Cuboids below `CONFIDENT` are weak: they meet the planes alone, and never move anything else.
    """

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self._world = World()

    def knowing(self, priors: Priors) -> "Refiner":
        """One of the paper's variants. Physics always applies."""
        variant = copy.copy(self)
        variant.knowledge = self.knowledge.model_copy(update=VARIANTS[priors])
        return variant

    def judge(self, cuboids: Sequence[Cuboid], planes: Sequence[Plane], evidence: Evidence) -> Refinement:
        """The scene as it is, with supports and Bullet's verdicts."""
        judged = []
        for alone, part in enumerate(_confident_and_weak(cuboids)):
            supported = with_supports(
                part, planes, self.knowledge, unseen_walls=evidence.unseen_walls, alone=bool(alone)
            )
            judged += with_verdicts(self._world, supported, planes, self.knowledge, alone=bool(alone))
        return Refinement(_in_order_of(cuboids, judged), tuple(planes))

    def refine(
        self,
        cuboids: Sequence[Cuboid],
        planes: Sequence[Plane],
        evidence: Evidence,
        iterations: int = PAPER_ITERATIONS,
        seed: int = 0,
        elements: Sequence[Element] = (),
    ) -> Refinement:
        """Elements with a score of 0 are carried along, and are no terminals."""
        confident, weak = _confident_and_weak(cuboids)
        if evidence.loose_wall_ends:
            planes = shortened_walls(planes, [c for c in confident if self.knowledge.is_solid(c.label)])
        result = self._refine(confident, planes, evidence, iterations, seed, elements, alone=False)
        if not weak:
            return result
        rigid = replace(evidence, log_scale=0.0, floor_level=0.0, wall_shift=0.0, wall_yaw=0.0)
        rigid = replace(rigid, ground_slope=min(evidence.ground_slope, HELD))
        settled = self._refine([c.scaled(result.scale) for c in weak], result.planes, rigid, 0, seed, (), alone=True)
        return replace(result, cuboids=_in_order_of(cuboids, result.cuboids + settled.cuboids))

    def _refine(
        self,
        cuboids: Sequence[Cuboid],
        planes: Sequence[Plane],
        evidence: Evidence,
        iterations: int,
        seed: int,
        elements: Sequence[Element],
        alone: bool,
    ) -> Refinement:
        floor = floor_of(planes)
        origin = np.zeros(3) if evidence.from_camera or not cuboids else cuboids[0].center
        given_from_floor, foot = camera_from_level(floor.normal), origin - floor.distance(origin) * floor.normal
        to_floor = given_from_floor.T, -given_from_floor.T @ foot
        cuboids = with_supports(cuboids, planes, self.knowledge, unseen_walls=evidence.unseen_walls, alone=alone)
        cuboids, planes = [c.transformed(*to_floor) for c in cuboids], [p.transformed(*to_floor) for p in planes]
        points = {id_: (seen - foot) @ given_from_floor for id_, seen in evidence.points.items()}
        camera: Point = (0.0, 0.0, float(floor.distance(origin)))

        outlines = {id_: rays @ given_from_floor for id_, rays in evidence.outlines.items()}
        evidence = replace(evidence, points=points, outlines=outlines)
        elements = [element.transformed(*to_floor) for element in elements]
        graph = build_graph(cuboids, planes, camera, evidence, self.knowledge, alone, [e for e in elements if e.score])
        collided = {term for term in graph.terms if isinstance(term, Apart) and not term.holds()}
        solve(graph)
        Chain(graph, seed).run(iterations)
        patches = {patch.id: patch for patch in graph.others if isinstance(patch, Patch)}
        elements = [element_of(patches[e.id], e) if e.id in patches else e for e in elements]
        found: dict[Relation, bool] = {term: term.holds() for term in graph.groups}
        sloped = _levelled(graph) if not alone else np.eye(3)
        planes = _planes_of(graph, planes, evidence.from_camera and not alone)
        cuboids = self._stood_up(graph, cuboids, planes, alone)

        scale, back = math.exp(graph.root.values[LOG_SCALE]), (given_from_floor @ sloped, foot)
        return Refinement(
            tuple(cuboid.transformed(*back).scaled(scale) for cuboid in cuboids),
            tuple(plane.transformed(*back).scaled(scale) for plane in planes),
            tuple(
                RelationReport(term.name, tuple(node.id for node in term.members), found.get(term, term.holds()))
                for term in graph.terms
                if isinstance(term, Relation) and (not isinstance(term, Apart) or term in collided or not term.holds())
            ),
            scale,
            tuple(element.transformed(given_from_floor, foot).scaled(scale) for element in elements),
        )

    def _stood_up(
        self, graph: ParseGraph, given: Sequence[Cuboid], planes: Sequence[Plane], alone: bool
    ) -> list[Cuboid]:
        """Settle and simulate. What falls is repaired, a few times, and otherwise reported."""

        def current() -> list[Cuboid]:
            return [cuboid_of(box, cuboid) for box, cuboid in zip(graph.boxes, given, strict=True)]

        ceiling = min((plane.offset for plane in planes if plane.label == "ceiling"), default=math.inf)
        apart: list[Apart] = [term for term in graph.terms if isinstance(term, Apart)]
        for _ in range(1 + REPAIRS):
            settle(graph, apart, ceiling)
            cuboids = with_verdicts(self._world, current(), planes, self.knowledge, alone=alone)
            fallen = [box for box, cuboid in zip(graph.boxes, cuboids, strict=True) if not cuboid.stable]
            if alone or not fallen:
                break
            for box in fallen:
                steady(box)
            # Boxes may have been pushed into things that were far from them when the graph was built.
            apart = [*wall_contacts(graph.boxes, graph.walls, self.knowledge, weak=False)]
            apart += contacts(graph.boxes, current(), self.knowledge)
        return cuboids


def _confident_and_weak(cuboids: Sequence[Cuboid]) -> tuple[list[Cuboid], list[Cuboid]]:
    return [c for c in cuboids if c.score >= CONFIDENT], [c for c in cuboids if c.score < CONFIDENT]


def _in_order_of(given: Sequence[Cuboid], cuboids: Sequence[Cuboid]) -> tuple[Cuboid, ...]:
    by_id = {cuboid.id: cuboid for cuboid in cuboids}
    return tuple(by_id[cuboid.id] for cuboid in given)


def _levelled(graph: ParseGraph) -> Array:
    """Take the ground's slope out of the graph, and return the rotation that puts it back. It is a degree or two."""
    root = graph.root
    for box in graph.boxes:
        box.values[Z] -= root.rise_at(box)
    sloped = Rotation.from_rotvec([root.values[SLOPE_Y], -root.values[SLOPE_X], 0]).as_matrix()
    root.values[SLOPE_X] = root.values[SLOPE_Y] = 0.0
    return np.asarray(sloped)


def _planes_of(graph: ParseGraph, given: Sequence[Plane], regrow: bool) -> list[Plane]:
    """The planes where the graph has them. With `regrow`, the floor and the walls are made to meet again."""
    walls, level = {wall.id: wall for wall in graph.walls}, graph.root.top
    planes = [plane_of(walls[plane.id], plane) if plane.id in walls else plane for plane in given]
    if not regrow:
        return planes
    feet: list[Array] = [plane.polygon for plane in planes if plane.id in walls]
    for index, plane in enumerate(planes):
        if plane.id == graph.root.id:
            planes[index] = level_hull(replace(plane, offset=-level), np.concatenate([plane.polygon, *feet]))
        elif plane.id in walls:
            polygon = plane.polygon.copy()
            polygon[np.isclose(polygon[:, 2], 0, atol=1e-4), 2] = level
            planes[index] = replace(plane, polygon=polygon)
    return planes
