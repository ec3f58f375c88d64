import pytest
from builders import FLOOR, WALL, box, rotations
from hypothesis import given

from scene_parsing_ros.commonsense.evidence import WITH_DEPTH
from scene_parsing_ros.commonsense.refiner import Refiner
from scene_parsing_ros.commonsense.wall_ends import shortened_walls


@pytest.mark.parametrize(
    ("cuboid", "span"),
    [
        (box(x=3.1, y=2), (-4, 1.5)),
        (box(x=3.1, y=-2), (-1.5, 4)),
        (box(x=2.8, y=2), (-4, 4)),  # only its back is in the wall
        (box(x=4, y=2), (-4, 4)),  # in the next room
        (box(x=3.1, y=5), (-4, 4)),
    ],
)
@given(rotation=rotations)
def test_a_wall_ends_where_it_would_halve_a_cuboid(cuboid, span, rotation):
    planes = [FLOOR.transformed(rotation), WALL.transformed(rotation)]
    _, wall = shortened_walls(planes, [cuboid.transformed(rotation)])
    sideways = wall.transformed(rotation.T).polygon[:, 1]
    assert (sideways.min(), sideways.max()) == pytest.approx(span)


def test_a_wall_wholly_inside_a_cuboid_goes():
    assert shortened_walls([FLOOR, WALL], [box(x=3.1, size=(1, 9, 1))]) == [FLOOR]


def test_a_measured_cuboid_stays_where_it_is_and_stands(knowledge):
    [cuboid] = Refiner(knowledge).refine([box(x=3.1, y=2)], [FLOOR, WALL], WITH_DEPTH, 0).cuboids
    assert (cuboid.stable, cuboid.center[0]) == (True, pytest.approx(3.1, abs=0.05))
