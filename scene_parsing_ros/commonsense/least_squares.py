"""Gauss-Newton on the energy's continuous part, which gives the chain its start."""

import math
from typing import Any

import numpy as np
from scipy.sparse import csc_array
from scipy.sparse.linalg import spsolve

from scene_parsing_ros.commonsense.graph import ParseGraph
from scene_parsing_ros.commonsense.nodes import Attribute
from scene_parsing_ros.geometry import Array

# Before each step, the groups within this many times their tolerance are let in. Starting wide lets a group form
# whose members have yet to move towards each other.
LENIENCIES = (2.5, 1.5, 1.0, 1.0, 1.0, 1.0)
NUDGE = 1e-6
MAX_STEP = 0.5  # metres, radians or log size: penetration is linear only nearby
SETTLED = 2e-3
MAX_DENSE = 150  # attributes; below it, SciPy's sparse matrices cost more to make than they save


def solve(graph: ParseGraph) -> None:
    """Move the graph to the lowest energy met on the way."""
    free, groups = graph.free, graph.groups
    columns = {attribute: column for column, attribute in enumerate(free)}
    best = (math.inf, [node.values[index] for node, index in free])

    def admit(leniency: float) -> None:
        for group in groups:
            group.active = group.energy() + group.reward < group.reward * leniency**2

    for leniency in LENIENCIES if free else ():
        admit(leniency)
        step = _step(graph, columns)
        for (node, index), change in zip(free, step, strict=True):
            node.values[index] += change
        admit(1.0)
        best = min(best, (graph.energy(), [node.values[index] for node, index in free]))
        if leniency == 1 and max(map(abs, step)) < SETTLED:
            break
    for (node, index), value in zip(free, best[1], strict=True):
        node.values[index] = value
    admit(1.0)


def posterior_std(graph: ParseGraph, attribute: Attribute) -> float:
    """From the energy's curvature where the graph now is."""
    columns = {free: column for column, free in enumerate(graph.free)}
    jacobian, _ = _linearised(graph, columns)
    return math.sqrt(_solve(jacobian, np.eye(len(columns))[columns[attribute]])[columns[attribute]])


def _step(graph: ParseGraph, columns: dict[Attribute, int]) -> list[float]:
    jacobian, residuals = _linearised(graph, columns)
    return list(np.clip(_solve(jacobian, -(jacobian.T @ residuals)), -MAX_STEP, MAX_STEP).tolist())


def _solve(jacobian: Any, right: Array) -> Array:
    normal = jacobian.T @ jacobian
    return np.linalg.solve(normal, right) if isinstance(normal, np.ndarray) else spsolve(normal.tocsc(), right)


def _linearised(graph: ParseGraph, columns: dict[Attribute, int]) -> tuple[Any, Array]:
    """The Jacobian and the residuals. Derivatives are by finite differences, so that a relation is written once."""
    residuals: list[float] = []
    entries: list[tuple[int, int, float]] = []
    for term in graph.terms:
        if not (term.active and term.reads):
            continue
        here = term.residuals()
        if term.one_sided and not any(here):
            continue
        for node, index in term.reads:
            value, column = node.values[index], columns[node, index]
            node.values[index] = value + NUDGE
            for row, (there, was) in enumerate(zip(term.residuals(), here, strict=True), start=len(residuals)):
                if there != was:
                    entries.append((row, column, (there - was) / NUDGE))
            node.values[index] = value
        residuals += here
    rows, used, slopes = zip(*entries, strict=True)
    if len(columns) > MAX_DENSE:
        return csc_array((slopes, (rows, used)), shape=(len(residuals), len(columns))), np.array(residuals)
    jacobian = np.zeros((len(residuals), len(columns)))
    jacobian[rows, used] = slopes
    return jacobian, np.array(residuals)
