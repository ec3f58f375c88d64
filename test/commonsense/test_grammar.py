"""Yu et al.'s Table 1 and the 21 relations of Figure 3."""

from dataclasses import replace

import numpy as np
import pytest
from builders import FLOOR, box

from scene_parsing_ros.commonsense.building import build_graph
from scene_parsing_ros.commonsense.evidence import MONOCULAR, OUTDOORS, Evidence
from scene_parsing_ros.commonsense.refiner import Refiner
from scene_parsing_ros.geometry import Plane, camera_from_level, unit
from scene_parsing_ros.geometry.elements import Element
from scene_parsing_ros.geometry.transforms import BODY_FROM_OPTICAL

X, Y, Z = np.eye(3)
ASKEW = unit([1, 1, 1])
GROUND = Plane("ground", Z, 1.6, np.array([[0, -9, -1.6], [60, -9, -1.6], [60, 9, -1.6], [0, 9, -1.6]]), "ground")


def element(terminal, direction, at=(5, 0, 2)):
    axes = camera_from_level(direction)[:, [2, 0, 1]]
    return Element("", terminal, "", np.array(at, float), axes, 0.5, (0.02, 0.02), 0.005)


def line(*arguments):
    return element("line", *arguments)


def planar(*arguments):
    return element("planar", *arguments)


def texture(*arguments):
    return element("texture", *arguments)


def car(y=0, size=(4.5, 1.7, 1.5), yaw=0.0):
    return box("car", 5, y, size=size, yaw=yaw, position_std=0.01)


def person(y=0, height=1.7):
    return box("person", 5, y, size=(0.5, 0.7, height), position_std=0.01)


# The first member, a second with which the relation holds, and one with which it does not.
FIGURE_3 = {
    "collinear lines": (line(X), line(X, (6, 0, 2)), line(X, (6, 1, 2))),
    "parallel lines": (line(X), line(-X, (5, 1, 2)), line(ASKEW)),
    "orthogonal lines": (line(X), line(Z), line(ASKEW)),
    "line in a plane": (line(Y), planar(X, (5, 1, 2)), planar(X, (6, 0, 2))),
    "line along a normal": (line(X), planar(X), planar(Y)),
    "line across a normal": (line(X), planar(Y), planar(X)),
    "coplanar planes": (planar(X), planar(X, (5, 1, 2)), planar(X, (6, 0, 2))),
    "parallel planes": (planar(X), planar(-X, (6, 0, 2)), planar(Y)),
    "orthogonal planes": (planar(X), planar(Y), planar(ASKEW)),
    "texture parallel to a plane": (texture(X), planar(X), planar(Y)),
    "texture orthogonal to a plane": (texture(X), planar(Y), planar(X)),
    "vehicle on a plane": (car(), planar(Z, (5, 1, 0)), planar(Z, (5, 1, -1))),
    "person on a plane": (person(), planar(Z, (5, 1, 0)), planar(Z, (5, 1, -1))),
    "person upright on a plane": (person(), planar(Z, (5, 1, 0)), planar(ASKEW, (5, 1, 0))),
    "touching textures": (texture(X), texture(Y, (5, 0.9, 2)), texture(Y, (5, 3, 2))),
    "equally long cars": (car(), car(3), car(3, (2.5, 1.7, 1.5))),
    "equally wide cars": (car(), car(3), car(3, (4.5, 2.6, 1.5))),
    "equally high cars": (car(), car(3), car(3, (4.5, 1.7, 2.4))),
    "parallel vehicles": (car(), car(5, yaw=np.pi), car(5, yaw=0.7)),
    "vehicle longer than a person": (car(size=(2.4, 1.5, 1.5)), person(3), person(3, 4.5)),
    "equally tall people": (person(), person(2), person(2, 1.0)),
}


def graph_parts(members):
    named = [replace(member, id=id_) for id_, member in zip("ab", members, strict=True)]
    return [m for m in named if not isinstance(m, Element)], [m for m in named if isinstance(m, Element)]


def test_the_shipped_file_ends_with_all_21(knowledge):
    assert list(knowledge.relations)[-21:] == list(FIGURE_3)


@pytest.mark.parametrize("name", FIGURE_3)
@pytest.mark.parametrize("holds", [True, False])
def test_a_relation_is_reported_to_hold_only_where_it_does(knowledge, name, holds):
    cuboids, elements = graph_parts([FIGURE_3[name][0], FIGURE_3[name][2 - holds]])
    refiner = Refiner(knowledge.model_copy(update={"size_weight": 0, "relations": {name: knowledge.relations[name]}}))
    result = refiner.refine(cuboids, [FLOOR], Evidence(log_size=(0.02,) * 3), 300, elements=elements)
    assert [found.holds for found in result.relations if (found.name, set(found.ids)) == (name, {"a", "b"})] == [holds]


@pytest.mark.parametrize("name", FIGURE_3)
def test_relations_declare_all_that_they_read(knowledge, name):
    cuboids, elements = graph_parts(FIGURE_3[name][::2])
    evidence = replace(MONOCULAR, **OUTDOORS)
    graph = build_graph(
        [replace(c, support="floor") for c in cuboids], [FLOOR], (0, 0, 1), evidence, knowledge, False, elements
    )
    for node, index in graph.free:
        before = [term.energy() for term in graph.terms]
        node.values[index] += 0.01
        assert all(
            (node, index) in t.reads or t.energy() == energy for t, energy in zip(graph.terms, before, strict=True)
        )


@pytest.mark.parametrize(
    ("label", "side", "usual"),
    [
        ("person", 2, 1.71),
        ("car", 0, 4.66),
        ("window", 2, 1.52),
        ("window", 0, 1.46),
        ("door", 2, 2.02),
        ("door", 0, 0.85),
    ],
)
@pytest.mark.parametrize("factor", [1.0, 1.3])
def test_table_1_draws_an_unusual_size_back_and_leaves_a_usual_one(knowledge, label, side, usual, factor):
    prior = knowledge.sizes[label]
    size = np.array([prior.long.median, prior.short.median, prior.height.median])
    size[side] = usual * factor
    refiner, given = Refiner(knowledge), [box(label, size=size)]
    both, without = (
        refiner.knowing(priors).refine(given, [FLOOR], Evidence(log_size=(0.3,) * 3), 0).cuboids[0].size[side]
        for priors in ("both", "type-ii")
    )
    assert without == pytest.approx(usual * factor, rel=1e-3)
    assert both == pytest.approx(usual, rel=0.01) if factor == 1 else usual < both < 0.97 * without


def test_a_cars_outline_corrects_its_range(knowledge):
    seen = box("car", 24, bottom=-1.6, size=(4.2, 1.7, 1.5), position_std=2.0)
    outline = np.array([[1, 0, -0.1 / 21.9], [1, 0, -1.6 / 18.1]])  # as at 20 m
    evidence = replace(MONOCULAR, **OUTDOORS | {"log_scale": 0.0, "floor_level": 0.0})
    evidence, optical = replace(evidence, outlines={"car": outline @ BODY_FROM_OPTICAL}), BODY_FROM_OPTICAL.T
    [refined] = (
        Refiner(knowledge).refine([seen.transformed(optical)], [GROUND.transformed(optical)], evidence, 100).cuboids
    )
    assert 20 < refined.center[2] < 21.3


def test_the_ground_slopes_to_meet_the_cars_and_they_stand_on_it(knowledge):
    cars = [
        box("car", x, y, -1.6 + 0.02 * x, (4.2, 1.7, 1.5), id=str(x), position_std=0.1)
        for x, y in [(10, 3), (20, -3), (35, 0)]
    ]
    result = Refiner(knowledge).refine(
        cars, [GROUND], replace(MONOCULAR, **OUTDOORS | {"floor_level": 0.0, "log_scale": 0.0}), 100
    )
    [ground] = result.planes
    assert ground.normal == pytest.approx([-0.02, 0, 1], abs=0.005)
    assert [ground.distance(c.center) - c.size[2] / 2 for c in result.cuboids] == pytest.approx([0] * 3, abs=1e-3)
    assert all(cuboid.stable for cuboid in result.cuboids)
