import math
from dataclasses import replace

import numpy as np
import pytest
from builders import FLOOR, WALL, box, rotations, vectors
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from scene_parsing_ros.commonsense.evidence import MONOCULAR, WITH_DEPTH, Evidence
from scene_parsing_ros.commonsense.refiner import Refiner
from scene_parsing_ros.commonsense.requests import answer_request
from scene_parsing_ros.commonsense.support import tucked
from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Plane, iou
from scene_parsing_ros.geometry.outlines import level_hull
from scene_parsing_ros.physics.stability import PAPER_PROTOCOL, simulate

CHAIR, TABLE = (0.55, 0.55, 0.85), (0.8, 1.4, 0.74)
MESSY = [
    box("table", size=TABLE, bottom=0.12),
    box("chair", x=0.45, size=CHAIR, bottom=-0.08),
    box("sofa", x=2.7, size=(0.9, 1.9, 0.85), yaw=0.06),
    box("bed", y=3, size=(2.1, 1.5, 0.9)),
    box("night stand", y=2.15, size=(0.5, 0.5, 0.65)),
    box("parcel", y=0.3, size=(0.3, 0.3, 0.2), bottom=0.95),
    box("television", x=2.8, y=-2, size=(0.1, 0.9, 0.55), bottom=1.2),
]


@pytest.fixture(scope="module")
def refiner(knowledge):
    return Refiner(knowledge)


def refined(refiner, cuboids, planes=(FLOOR, WALL), iterations=200):
    return answer_request(refiner, cuboids, planes, iterations)


def bottom(cuboid):
    return cuboid.corners[:, 2].min()


def seen_from_camera(cuboids, height=1.3):
    """With the camera at the origin."""
    floor = level_hull(FLOOR, np.array([[0, -3, 0], [0, 3, 0], [6, 0, 0]]))
    down = np.eye(3), np.array([0, 0, -height])
    return [cuboid.transformed(*down) for cuboid in cuboids], [floor.transformed(*down)]


def test_a_messy_room_stands_up_and_stays_recognisable(refiner, knowledge):
    answer = refined(refiner, MESSY, iterations=0)
    table, chair, sofa, _, _, parcel, television = cuboids = answer.refined.cuboids
    assert answer.stability_before < 0.5
    assert answer.stability_after == 1
    assert [c.id for c in cuboids] == [c.id for c in MESSY]
    assert [c.support for c in cuboids] == ["floor"] * 5 + ["table", "wall"]
    assert answer.displacements == pytest.approx(
        [np.linalg.norm(a.center - b.center) for a, b in zip(cuboids, MESSY, strict=True)]
    )
    assert max(answer.displacements) < 0.3
    assert iou(table, chair) > 0.05
    assert tucked(table, chair, FLOOR.normal, knowledge)
    assert bottom(parcel) == pytest.approx(table.corners[:, 2].max())
    assert bottom(television) == pytest.approx(1.2, abs=0.02)
    assert sofa.corners[:, 0].max() <= 3
    assert abs(sofa.rotation[1, 0]) < 0.04
    held = {(found.name, *found.ids) for found in answer.refined.relations if found.holds}
    assert {
        ("along a wall", "sofa", "wall"),
        ("stands on", "parcel", "table"),
        ("hangs on", "television", "wall"),
    } < held
    assert ("no penetration", "bed", "night stand") in held


def test_a_relation_that_does_not_hold_is_reported_and_moves_nothing(refiner):
    answer = refined(refiner, [box("sofa", x=1, size=(0.9, 1.9, 0.85), yaw=0.6)])
    assert [found.holds for found in answer.refined.relations if found.name == "along a wall"] == [False]
    assert answer.refined.cuboids[0].rotation[1, 0] == pytest.approx(math.sin(0.6), abs=0.01)


def test_a_set_of_chairs_grows_alike(refiner):
    chairs = [box("chair", size=(0.55, 0.5, 0.8), id="a"), box("chair", y=1, size=(0.55, 0.5, 0.9), id="b")]
    first, second = refined(refiner, chairs).refined.cuboids
    assert second.size[2] - first.size[2] < 0.06


def test_unknown_labels_get_physics_and_no_size_prior(refiner):
    [giant] = refined(refiner, [box("robot", size=(3, 0.2, 0.1))]).refined.cuboids
    [chair] = refined(refiner, [box("chair", size=(1.2, 1.1, 1.7))]).refined.cuboids
    assert giant.size == pytest.approx([3, 0.2, 0.1], abs=1e-3)
    assert (chair.size < [1.17, 1.08, 1.66]).all()


@pytest.mark.parametrize("turn", [(0.2, 0.1, 1), (math.pi / 2 + 0.1, 0, 0), (0, -math.pi / 2, 0), (math.pi, 0, 0)])
def test_a_tilted_or_lying_box_comes_to_rest_on_its_lowest_face(refiner, turn):
    given = replace(box(size=(0.4, 0.6, 0.9), bottom=0.3), rotation=Rotation.from_rotvec(turn).as_matrix())
    [rested] = refined(refiner, [given]).refined.cuboids
    assert rested.stable
    assert bottom(rested) == pytest.approx(0, abs=1e-6)
    assert Rotation.from_matrix(rested.rotation.T @ given.rotation).magnitude() < 0.25
    assert rested.size == pytest.approx(given.size, rel=0.2)


def test_with_no_wall_to_hang_on_a_cabinet_comes_down(refiner):
    [cabinet] = refined(refiner, [box("cabinet", bottom=0.6)], [FLOOR]).refined.cuboids
    assert (cabinet.support, bottom(cabinet)) == ("floor", pytest.approx(0))


def test_a_wall_without_a_polygon_is_endless(refiner):
    [crate] = refined(refiner, [box(x=2.9, y=40)], [FLOOR, replace(WALL, polygon=np.zeros((0, 3)))]).refined.cuboids
    assert crate.stable
    assert crate.corners[:, 0].max() <= 3


def test_what_cannot_stand_is_reported_unstable(refiner):
    ceiling = Plane("ceiling", -FLOOR.normal, 0.3)
    assert refined(refiner, [box(size=(1, 1, 2))], [FLOOR, ceiling]).stability_after == 0


def test_ids_may_be_missing_and_scores_zero(refiner):
    twins = [box(id="", score=0.0, bottom=0.2), box(id="", score=0.0, bottom=0.2)]
    answer = refined(refiner, twins, [replace(FLOOR, id="")])
    assert (answer.stability_before, answer.stability_after) == (0, 1)
    assert [(c.id, c.score) for c in answer.refined.cuboids] == [("", 0), ("", 0)]
    assert iou(*answer.refined.cuboids) == 0


@settings(max_examples=15)
@given(rotations, vectors(-1e5, 1e5))
def test_the_frame_does_not_matter(refiner, rotation, shift):
    moved = [[part.transformed(rotation, shift) for part in parts] for parts in (MESSY, [FLOOR, WALL])]
    answer = refined(refiner, *moved)
    assert answer.stability_after == 1
    for there, here in zip(answer.refined.cuboids, refined(refiner, MESSY).refined.cuboids, strict=True):
        assert iou(there, here.transformed(rotation, shift)) > 0.85


@settings(max_examples=15)
@given(st.lists(st.tuples(vectors(-1.5, 1.5), vectors(0.4, 1.2)), min_size=1, max_size=7))
def test_what_is_called_stable_survives_the_papers_protocol(refiner, world, parts):
    crates = [box(x=x, y=y, bottom=turn / 10, yaw=turn, size=size) for (x, y, turn), size in parts]
    answer = refined(refiner, crates)
    assert answer.stability_after == 1
    assert all(simulate(world, answer.refined.cuboids, [FLOOR, WALL], protocol=PAPER_PROTOCOL))


def test_it_is_seeded(refiner):
    first, second = (refined(refiner, MESSY).refined.cuboids for _ in range(2))
    assert np.array_equal([c.corners for c in first], [c.corners for c in second])


def test_a_door_corrects_a_monocular_scale_and_not_a_measured_one(refiner):
    cuboids, planes = seen_from_camera([box("door", x=3, size=(0.1, 0.85, 2.02), position_std=0.1)])
    small = [part.scaled(0.88) for part in cuboids], [part.scaled(0.88) for part in planes]
    result = refiner.refine(*small, MONOCULAR)
    assert result.scale > 1.015
    assert result.planes[0].offset > small[1][0].offset * 1.015
    assert refiner.refine(*small, WITH_DEPTH).scale == 1


def test_a_box_grows_to_hold_its_measured_points(refiner):
    cuboids, planes = seen_from_camera([box(x=3, position_std=0.1)])
    point = np.array([[2.35, 0, -1]])
    [held] = refiner.refine(cuboids, planes, replace(WITH_DEPTH, points={"box": point})).cuboids
    assert held.contains(point, 0.05)
    assert not cuboids[0].contains(point, 0.1)


def test_weak_cuboids_never_move_confident_ones(refiner):
    weak = box("bed", x=0.3, bottom=0.2, score=0.2, id="weak")
    alone, beside = (refiner.refine(part, [FLOOR, WALL], Evidence(), 100) for part in (MESSY, [weak, *MESSY]))
    assert np.array_equal([c.corners for c in alone.cuboids], [c.corners for c in beside.cuboids[1:]])
    assert (beside.cuboids[0].stable, bottom(beside.cuboids[0])) == (True, pytest.approx(0))


def test_true_rooms_are_left_nearly_as_they_are(refiner, nyu, knowledge):
    overlaps, still_tucked = [], []
    for index in range(len(nyu)):
        image, cuboids = nyu.images[index], [true.cuboid for true in nyu.objects(index) if true.valid]
        if image["camera_height"] and cuboids:
            floor = Plane("floor", np.array(image["up"]), image["camera_height"])
            after = refined(refiner, cuboids, [floor], 50).refined.cuboids
            overlaps += map(iou, cuboids, after)
            for a, b in np.ndindex(len(cuboids), len(cuboids)):
                if (
                    a < b
                    and tucked(cuboids[a], cuboids[b], floor.normal, knowledge)
                    and iou(cuboids[a], cuboids[b]) > 0.02
                ):
                    still_tucked.append(iou(after[a], after[b]) > 0.5 * iou(cuboids[a], cuboids[b]))
    assert np.mean(overlaps) >= 0.85
    assert np.mean(still_tucked) > 0.95


@pytest.mark.parametrize(
    ("cuboids", "planes", "field"),
    [
        ([box(), box(x=math.nan)], [FLOOR], r"cuboids\[1\].pose.position"),
        ([box(size=(1, 0, 1))], [FLOOR], r"cuboids\[0\].size"),
        ([box(size=(1, -1, 1))], [FLOOR], r"cuboids\[0\].size"),
        ([box(position_std=-1)], [FLOOR], "position_std"),
        ([box()], [WALL], "floor"),
        ([box()], [replace(FLOOR, normal=-FLOOR.normal)], "must point up"),
        ([box()], [FLOOR, replace(WALL, offset=math.inf)], r"planes\[1\].plane"),
        ([box()] * 501, [FLOOR], "at most 500"),
    ],
)
def test_bad_requests_name_the_field(refiner, cuboids, planes, field):
    with pytest.raises(SceneParsingError, match=field):
        refined(refiner, cuboids, planes)
