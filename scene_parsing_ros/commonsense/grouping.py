"""The groups that the data suggest: each rule, between each thing and its nearest partners."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from scene_parsing_ros.commonsense import grammar, relations
from scene_parsing_ros.commonsense.graph import ParseGraph
from scene_parsing_ros.commonsense.knowledge import BACKGROUND, Knowledge
from scene_parsing_ros.commonsense.nodes import Box, Node, Patch, Wall
from scene_parsing_ros.commonsense.terms import Group
from scene_parsing_ros.geometry import Array

PARTNERS = 2  # of each thing under each rule, so that the graph grows no faster than the scene
GROUPS: dict[str, Callable[..., Group]] = {
    "aligned": relations.Aligned,
    "against": relations.Against,
    "equal size": relations.EqualSize,
    "parallel": grammar.Parallel,
    "orthogonal": grammar.Orthogonal,
    "collinear": grammar.Collinear,
    "coplanar": grammar.Coplanar,
    "contact": grammar.Contact,
    "equal length": grammar.EqualLength,
    "equal width": grammar.EqualWidth,
    "equal height": grammar.EqualHeight,
    "longer than tall": grammar.LongerThanTall,
}


def candidate_groups(graph: ParseGraph, gaps: Array, knowledge: Knowledge) -> Iterator[Group]:
    """`gaps` are between the boxes and walls. Beside lines and regions, the floor and the walls count as planar."""
    terminals: list[Node] = [*graph.boxes, *graph.walls]
    if graph.others:
        terminals += [graph.root, *graph.others]
        gaps = _with_background(gaps, terminals)
    having: dict[str, list[int]] = {}
    for index, node in enumerate(terminals):
        for label in _labels(node, bool(graph.others)):
            having.setdefault(label, []).append(index)
    for name, rule in knowledge.relations.items():
        firsts, seconds = (
            sorted(i for label in side for i in having.get(label, ())) for side in (rule.first, rule.second)
        )
        if not (rule.reward and firsts and seconds):
            continue
        made = set()
        for first, nearest in zip(firsts, gaps[firsts][:, seconds].argsort(1)[:, :PARTNERS].tolist(), strict=True):
            for second in (seconds[index] for index in nearest):
                if gaps[first, second] < rule.reach and (second, first) not in made:
                    made.add((first, second))
                    group = GROUPS[rule.kind](name, terminals[first], terminals[second], rule.tolerance)
                    group.reward = rule.reward
                    yield group


def _labels(node: Node, with_background: bool) -> list[str]:
    if isinstance(node, Box):
        return [] if node.label in ("wall", *BACKGROUND) else [node.label]
    if isinstance(node, Patch):
        return [node.label]
    return ["wall"] * isinstance(node, Wall) + ["planar"] * with_background


def _with_background(gaps: Array, terminals: Sequence[Node]) -> Array:
    """The gaps between all terminals: between their spheres, or from a sphere to a wall's or the floor's plane."""
    locations, extents = np.array([node.location for node in terminals]), np.array([n.extent for n in terminals])
    every = np.linalg.norm(locations[:, None] - locations, axis=2) - np.minimum(extents, extents[:, None])
    for index, node in enumerate(terminals):
        if not isinstance(node, Box | Patch):
            every[index] = every[:, index] = np.abs((locations - node.location) @ node.direction) - extents / 2
    every[: len(gaps), : len(gaps)] = gaps
    np.fill_diagonal(every, np.inf)
    return every
