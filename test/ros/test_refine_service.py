"""`~/refine` of the installed node, over DDS."""

import math

import pytest
from builders import FLOOR, WALL, box

pytest.importorskip("rclpy", reason="needs ROS 2: run `make test`")

from std_msgs.msg import Header

from scene_parsing_ros.messaging.messages import cuboid_array, plane_array
from scene_parsing_ros.messaging.reading import cuboids_of
from scene_parsing_ros.ros.driver import running_node
from scene_parsing_ros.ros.messages import KIT
from scene_parsing_ros.samples import sample_frames


@pytest.fixture(scope="module")
def node():
    with running_node(["refine:=false"]) as driver:
        yield driver


def request(cuboids=None, planes=(FLOOR, WALL)):
    cuboids = (
        [box("sofa", x=2.7, bottom=0.2, id="z"), box("crate", bottom=-0.2, id="a")] if cuboids is None else cuboids
    )
    return {
        "cuboids": cuboid_array(KIT, Header(frame_id="map"), cuboids, 0, ""),
        "planes": plane_array(KIT, Header(frame_id="map"), planes),
    }


def test_use_latest_needs_a_scene_and_then_refines_it(node):
    assert "no image has been parsed" in node.refine(use_latest=True).message
    raw = node.parse(sample_frames()[0])["cuboids"]
    response = node.refine(use_latest=True)
    assert (response.success, response.cuboids.header, response.stability_before) == (True, raw.header, raw.stability)
    assert [cuboid.id for cuboid in response.cuboids.cuboids] == [cuboid.id for cuboid in raw.cuboids]
    assert response.stability_after == 1
    assert not node.refine().cuboids.cuboids  # an empty list is not a request for the latest scene


def test_a_callers_scene_comes_back_standing(node):
    fields = request()
    fields["planes"].planes[0].plane.coef *= 5  # the equation need not be normalised
    response = node.refine(**fields)
    assert (response.success, response.stability_before, response.stability_after) == (True, 0, 1)
    assert (response.cuboids.header.frame_id, [plane.id for plane in response.planes.planes]) == (
        "map",
        ["floor", "wall"],
    )
    cuboids = cuboids_of(response.cuboids)
    assert [(cuboid.id, cuboid.stable, cuboid.support) for cuboid in cuboids] == [
        ("z", True, "floor"),
        ("a", True, "floor"),
    ]
    assert [cuboid.corners[:, 2].min() for cuboid in cuboids] == pytest.approx([0, 0], abs=1e-6)
    assert all(0.05 < distance < 0.4 for distance in response.displacements)
    assert any(r.name == "no penetration" and r.ids == ["z", "wall"] and r.holds for r in response.relations)


def test_an_empty_list_is_answered_with_an_empty_list(node):
    response = node.refine(**request([], []))
    assert (response.success, response.cuboids.cuboids, response.stability_after) == (True, [], 1)


@pytest.mark.parametrize(
    ("spoil", "field"),
    [
        (lambda r: setattr(r["cuboids"].cuboids[1].pose.position, "x", math.nan), "cuboids[1].pose.position"),
        (lambda r: setattr(r["cuboids"].cuboids[0].size, "y", 0.0), "cuboids[0].size"),
        (lambda r: setattr(r["cuboids"].cuboids[0].pose.orientation, "w", 0.0), "cuboids[0].pose.orientation"),
        (lambda r: r["planes"].planes[0].plane.coef.fill(0), "planes[0].plane"),
        (lambda r: r["planes"].planes.pop(0), "floor"),
        (lambda r: setattr(r["planes"].header, "frame_id", "odom"), "frame_id"),
        (lambda r: r.update(request([box()] * 501)), "at most 500"),
        (lambda r: r.update(iterations=2**32 - 1), "iterations"),
    ],
)
def test_a_bad_request_is_refused_by_field_and_the_node_stays_up(node, spoil, field):
    fields = request()
    spoil(fields)
    response = node.refine(**fields)
    assert not response.success
    assert field in response.message
    assert node.refine(**request(), iterations=1).success
