import math
import tracemalloc

import pytest
from builders import FLOOR, WALL, box, rotations, vectors
from hypothesis import given, settings

from scene_parsing_ros.physics.stability import PAPER_PROTOCOL, simulate, stability_score

SCENES = {
    "standing": ([box()], [True]),
    "floating": ([box(bottom=0.3)], [False]),
    "sunk": ([box(bottom=-0.3)], [False]),
    "stacked": ([box(), box(bottom=1, size=(0.5, 0.5, 0.5))], [True, True]),
    "overhanging": ([box(), box(x=0.65, bottom=1, size=(0.5, 0.5, 0.5))], [True, False]),
    "intersecting": ([box(), box(x=0.6)], [False, False]),
    "touching the wall": ([box(x=2.5)], [True]),
    "in the wall": ([box(x=2.7)], [False]),
    "past the wall's end": ([box(x=2.7, y=5)], [True]),
}


@pytest.mark.parametrize("name", SCENES)
def test_verdicts_are_those_of_the_papers_full_run(world, name):
    cuboids, expected = SCENES[name]
    assert simulate(world, cuboids, [FLOOR, WALL]) == expected
    assert simulate(world, cuboids, [FLOOR, WALL], protocol=PAPER_PROTOCOL) == expected


@settings(max_examples=20)
@given(rotations, vectors(-20, 20))
def test_gravity_comes_from_the_floor_in_any_frame(world, rotation, shift):
    cuboids = [box(yaw=math.pi / 5), box(y=3, bottom=0.4), box(x=2.8, y=-3)]
    moved = [[part.transformed(rotation, shift) for part in parts] for parts in (cuboids, [WALL, FLOOR])]
    assert simulate(world, *moved) == [True, False, False]


def test_fixed_and_overlapping_boxes(world):
    cuboids = [box(), box(x=0.5), box(y=3, bottom=1)]
    assert simulate(world, cuboids, [FLOOR], fixed={2}, overlapping=[(0, 1)]) == [True] * 3


def test_a_box_still_falling_is_waited_for(world):
    pole, stone = box(size=(0.1, 0.1, 1)), box(x=0.3, bottom=2.5, size=(0.6, 0.6, 0.6))
    assert simulate(world, [pole, stone], [FLOOR]) == [False, False]


def test_the_score_is_the_share_of_stable_boxes():
    assert (stability_score([True, False]), stability_score([])) == (0.5, 1)


def test_no_floor_is_named(world):
    with pytest.raises(ValueError, match="floor"):
        simulate(world, [box()], [WALL])


def test_scenes_with_walls_leave_no_memory_behind(world):
    simulate(world, [box()], [FLOOR, WALL])
    tracemalloc.start()
    for _ in range(200):
        simulate(world, [box()], [FLOOR, WALL])
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 100_000
