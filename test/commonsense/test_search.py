import itertools
from collections import Counter

import numpy as np
import pytest
from builders import FLOOR, WALL, box, vectors
from hypothesis import given

from scene_parsing_ros.commonsense.building import build_graph
from scene_parsing_ros.commonsense.ddmcmc import Chain
from scene_parsing_ros.commonsense.evidence import MONOCULAR, Evidence, Observed
from scene_parsing_ros.commonsense.graph import ParseGraph
from scene_parsing_ros.commonsense.least_squares import solve
from scene_parsing_ros.commonsense.nodes import YAW, Box, Root
from scene_parsing_ros.commonsense.relations import Aligned, BoxesApart
from scene_parsing_ros.commonsense.terminals import box_of, cuboid_of
from scene_parsing_ros.geometry import iou

YAWS, SPREADS = (0.0, 0.25, 0.5), (0.2, 0.15, 0.3)
GROUPS = [(0, 1, 0.1, 1.5), (1, 2, 0.15, 0.7), (2, 0, 0.08, 2.5)]  # first, second, tolerance, reward


def three_yaws():
    boxes = [
        Box(str(n), "box", (0, 0, 0, yaw, 0, 0, 0, 0), (0, 0, 0, spread, 0, 0, 0, 0), score=0.3 * (n + 1))
        for n, (yaw, spread) in enumerate(zip(YAWS, SPREADS, strict=True))
    ]
    graph = ParseGraph(Root.of("floor", {}), boxes, terms=[Observed(box, [YAW]) for box in boxes])
    for first, second, tolerance, reward in GROUPS:
        graph.terms.append(Aligned("aligned", boxes[first], boxes[second], tolerance))
        graph.terms[-1].reward = reward
    return graph


def exact_posterior(temperature):
    """Given its groups the graph is Gaussian, so each of the eight structures integrates in closed form."""
    weights, means = {}, {}
    for alive in itertools.product((False, True), repeat=3):
        precision, reward = np.diag(np.power(SPREADS, -2.0)), 0
        pull = precision @ YAWS
        for first, second, tolerance, gain in itertools.compress(GROUPS, alive):
            difference = np.eye(3)[first] - np.eye(3)[second]
            precision, reward = precision + np.outer(difference, difference) / tolerance**2, reward + gain
        means[alive] = np.linalg.solve(precision, pull)
        weights[alive] = np.exp((reward + pull @ means[alive] / 2) / temperature) / np.sqrt(np.linalg.det(precision))
    total = sum(weights.values())
    return {alive: weight / total for alive, weight in weights.items()}, sum(
        means[a] * weights[a] for a in means
    ) / total


@pytest.mark.parametrize("temperature", [1.0, 0.5])
def test_visits_match_the_exact_posterior(temperature):
    graph, steps = three_yaws(), 200_000
    chain, groups, visits, yaws = Chain(graph, 0, temperature), graph.groups, Counter(), []
    for _ in range(steps):
        chain.step()
        visits[tuple(group.active for group in groups)] += 1
        yaws.append([box.values[YAW] for box in graph.boxes])
    probabilities, mean = exact_posterior(temperature)
    assert sum(abs(visits[alive] / steps - exact) for alive, exact in probabilities.items()) / 2 < 0.02
    assert np.mean(yaws, axis=0) == pytest.approx(mean, abs=0.015)


@pytest.fixture
def room(knowledge):
    cuboids = [
        box("chair", x=1, size=(0.5, 0.55, 0.8), bottom=0.1, id="a", support="floor"),
        box("chair", x=1.2, y=0.4, size=(0.6, 0.5, 0.9), yaw=0.3, id="b", support="floor"),
        box("sofa", x=2.7, size=(0.9, 1.9, 0.85), yaw=0.1, support="floor"),
        box("television", x=2.7, size=(0.1, 1, 0.5), bottom=0.7, support="wall"),
    ]
    return build_graph(cuboids, [FLOOR, WALL], (0, 0, 1.3), MONOCULAR, knowledge)


def test_the_chain_tracks_the_energy_and_returns_the_best_graph(room):
    start, chain = room.energy(), Chain(room, 0, temperature=1.0)
    met = []
    for _ in range(3000):
        chain.step()
        met.append(chain.energy)
    assert chain.energy == pytest.approx(room.energy())
    chain.run(0)
    assert room.energy() == pytest.approx(min(met))
    assert min(met) < start - 5


def test_least_squares_leaves_little_for_the_chain(room):
    start = room.energy()
    solve(room)
    solved = room.energy()
    Chain(room, 0).run(5000)
    assert solved - 0.1 * (start - solved) < room.energy() <= solved


def test_terms_declare_all_that_they_read(room):
    for node, index in room.free:
        before = [term.energy() for term in room.terms]
        node.values[index] += 0.01
        for term, energy in zip(room.terms, before, strict=True):
            assert (node, index) in term.reads or term.energy() == energy


@given(vectors(-1, 1), vectors(0.2, 2), vectors(-3, 3))
def test_the_way_out_separates_two_boxes_and_no_less_does(knowledge, offset, size, yaws):
    given = box(x=offset[0], y=offset[1], size=size, yaw=yaws[0]), box(size=(1, 0.5, 1), yaw=yaws[1])
    first, second = (box_of(cuboid, Evidence(), knowledge) for cuboid in given)
    depth, direction = BoxesApart(first, second, 1).way_out()
    if depth > 0.02:
        first.move(depth - 0.01, direction)
        assert iou(cuboid_of(first, given[0]), given[1]) > 0
    first.move(0.021, direction if depth > 0 else np.arctan2(offset[1], offset[0]))
    assert iou(cuboid_of(first, given[0]) if depth > 0 else given[0], given[1]) < 1e-6
