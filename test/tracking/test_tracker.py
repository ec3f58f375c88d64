from dataclasses import replace

import numpy as np
import pytest
from builders import FLOOR, WALL, box
from hypothesis import given, settings
from hypothesis import strategies as st

from scene_parsing_ros.geometry import Camera, Frame, Scene, iou, yaw_rotation
from scene_parsing_ros.geometry.outlines import level_hull, upright_rectangle
from scene_parsing_ros.geometry.transforms import BODY_FROM_OPTICAL
from scene_parsing_ros.tracking.obstacles import Obstacles
from scene_parsing_ros.tracking.tracker import Tracker

CAMERA = Camera.from_fov(64, 48, 90)
GROUND = level_hull(FLOOR, np.array([[-1, -3, 0], [3, -3, 0], [3, 3, 0], [-1, 3, 0.0]]))
CHAIR = box("chair", 2, 0, size=(0.5, 0.6, 0.9), position_std=0.1, score=0.8, support="floor", stable=True)


class Robot:
    """Its camera is 1 m up, and reports things that are given in the fixed frame."""

    def __init__(self, **options):
        self.tracker, self.seconds = Tracker(**options), 100.0

    def look(self, cuboids=(), planes=(), *, times=1, yaw=0.0, at=(0, 0), depth=None, pose=True):
        fixed_from_camera = np.eye(4)
        fixed_from_camera[:3] = np.column_stack([yaw_rotation(yaw) @ BODY_FROM_OPTICAL, (*at, 1)])
        back = np.linalg.inv(fixed_from_camera)[:3, :3], np.linalg.inv(fixed_from_camera)[:3, 3]
        seen = [tuple(part.transformed(*back) for part in parts) for parts in (cuboids, (GROUND, *planes))]
        scene = Scene(CAMERA, back[0][:, 2], *seen, scale_source="monocular" if depth is None else "depth")
        frame = Frame(
            np.zeros((48, 64, 3), np.uint8), CAMERA, depth, fixed_from_camera=fixed_from_camera if pose else None
        )
        for _ in range(times):
            self.seconds += 0.1
            result = self.tracker.update(replace(frame, stamp_ns=round(self.seconds * 1e9)), scene)
        return result

    @property
    def cuboids(self):
        return self.tracker.tracks().cuboids

    @property
    def walls(self):
        return [plane for plane in self.tracker.tracks().planes if plane.label == "wall"]


def test_neighbouring_chairs_keep_their_ids_and_noise_averages_out():
    robot, random, ids = Robot(), np.random.default_rng(0), set()
    chairs = [replace(CHAIR, id=str(y), center=np.array([2, y, 0.45])) for y in (-0.7, 0, 0.7)]
    for step in range(40):
        order = random.permutation(3)
        noisy = [replace(chairs[i], center=chairs[i].center + random.normal(0, 0.1, 3)) for i in order]
        scene = robot.look(noisy, at=(-step / 40, 0), yaw=0.2 * np.sin(step))
        ids |= {(int(index), cuboid.id) for index, cuboid in zip(order, scene.cuboids, strict=True)}
        assert {cuboid.support for cuboid in scene.cuboids} == {"floor"}
    assert len(ids) == len(robot.cuboids) == 3
    for index, id_ in ids:
        [track] = [cuboid for cuboid in robot.cuboids if cuboid.id == id_]
        assert np.linalg.norm(track.center - chairs[index].center) < 0.06
        assert track.center[2] == pytest.approx(0.45)


def test_a_sure_view_outweighs_unsure_ones():
    robot = Robot()
    robot.look([replace(CHAIR, center=np.array([2.4, 0, 0.45]), position_std=0.4)], times=4)
    robot.look([replace(CHAIR, position_std=0.04)])
    assert robot.cuboids[0].center == pytest.approx(CHAIR.center, abs=0.03)
    assert 0.04 <= robot.cuboids[0].position_std < 0.1


@settings(max_examples=20)
@given(st.floats(-3.2, 3.2), st.integers(1, 3), st.floats(-0.5, 0.5))
def test_a_box_named_from_another_side_or_by_another_label_is_the_same_box(yaw, quarters, heading):
    table = box("table", 3, 0, size=(0.8, 1.6, 0.7), yaw=yaw, position_std=0.1)
    size = table.size[[1, 0, 2]] if quarters % 2 else table.size
    other = replace(table, label="desk", size=size, rotation=yaw_rotation(yaw + quarters * np.pi / 2))
    robot = Robot()
    for seen in (other, table, table, other, table):
        robot.look([seen], yaw=heading)
    [track] = robot.cuboids
    assert (track.label, track.rotation) == ("table", pytest.approx(table.rotation, abs=1e-6))
    assert iou(track, table) > 0.99


def test_a_glimpse_is_no_track():
    robot = Robot()
    robot.look([CHAIR], times=2)
    assert not robot.cuboids
    assert robot.tracker.tracks(with_new=True).cuboids


@pytest.mark.parametrize(
    "view",
    [
        {"yaw": np.pi},
        {"at": (-6, 0)},
        {"planes": [upright_rectangle(replace(WALL, offset=0.7), (-4, 4), 0, 2.5)]},
        {"cuboids": [box("refrigerator", 0.7, 0, size=(0.4, 1, 2), position_std=0.1)]},
        {"depth": np.full((48, 64), 0.6)},
    ],
    ids=["behind", "far", "wall", "cuboid", "depth"],
)
def test_what_is_out_of_view_is_remembered_and_what_is_seen_to_be_gone_is_not(view):
    robot = Robot()
    [first] = robot.look([CHAIR], times=20).cuboids
    robot.look(times=60, **view)
    assert robot.look([CHAIR]).cuboids[0].id == first.id
    robot.look(times=10)
    assert first.id in {cuboid.id for cuboid in robot.cuboids}
    robot.look(times=20)
    assert first.id not in {cuboid.id for cuboid in robot.cuboids}


def test_memory_is_bounded_in_time():
    robot = Robot(memory_seconds=2)
    robot.look([CHAIR], times=20)
    robot.look(times=25, yaw=np.pi)
    assert not robot.cuboids


def test_time_jumping_back_resets_and_a_missing_pose_does_not():
    robot = Robot()
    [first] = robot.look([CHAIR], times=5).cuboids
    [unplaced] = robot.look([replace(CHAIR, id=first.id)], pose=False).cuboids
    assert [cuboid.id for cuboid in robot.cuboids] == [first.id] != [unplaced.id]
    robot.seconds = 0
    assert robot.look([CHAIR]).cuboids[0].id != first.id
    assert not robot.cuboids


def test_a_wall_grows_from_its_parts_and_goes_when_seen_through():
    robot, ids = Robot(), set()
    for y in np.linspace(-2, 2, 30):
        ids.add(robot.look(planes=[upright_rectangle(WALL, (-y - 1, -y + 1), 0, 2.5)], at=(1.9, y)).planes[1].id)
    [wall] = robot.walls
    assert ({wall.id}, wall.offset) == (ids, pytest.approx(3))
    assert np.ptp(wall.polygon[:, 1]) > 5
    robot.look(times=40, at=(1.9, 0), yaw=np.pi)
    assert robot.walls
    robot = Robot()
    robot.look(planes=[upright_rectangle(WALL, (-1, 1), 0, 2.5)], times=20)
    robot.look(times=30)
    assert not robot.walls


@settings(max_examples=20)
@given(st.floats(-3.2, 3.2), st.floats(-1, 1))
def test_obstacles_cover_every_costmap_cell_under_a_cuboid(yaw, x):
    table = box("table", x, 0, size=(0.8, 1.2, 0.7), yaw=yaw)
    points, _ = Obstacles().update([table], np.zeros(3), 0)
    assert table.contains(points, 1e-9).all()
    under = table.center + np.random.default_rng(0).uniform(-0.4, 0.4, (200, 3)) * table.size @ table.rotation.T
    cells = [{tuple(cell) for cell in (part[:, :2] // 0.05).tolist()} for part in (under, points)]
    assert cells[0] <= cells[1]


def test_what_has_gone_is_cleared_for_five_seconds_at_the_points_that_marked_it():
    obstacles, table = Obstacles(), box("table", -2)
    marked, cleared = obstacles.update([CHAIR, table], np.zeros(3), 0)
    assert not len(cleared)
    for seconds in (60, 64):
        _, cleared = obstacles.update([table], np.zeros(3), seconds * 10**9)
        assert {tuple(p) for p in cleared[:, :2].tolist()} == {tuple(p) for p in marked[marked[:, 0] > 0, :2].tolist()}
    assert not len(obstacles.update([table], np.zeros(3), 66 * 10**9)[1])


def test_a_walking_person_keeps_an_id_without_lag_and_is_not_remembered():
    robot, random, ids = Robot(), np.random.default_rng(0), set()
    for y in np.arange(-2, 2, 0.14):
        walker = box("person", 2.5 + random.normal(0, 0.05), y, size=(0.5, 0.7, 1.7), position_std=0.15)
        ids.add(robot.look([walker, CHAIR]).cuboids[0].id)
    [person] = (cuboid for cuboid in robot.cuboids if cuboid.label == "person")
    assert ids == {person.id}
    assert person.center[:2] == pytest.approx([2.5, y], abs=0.1)
    assert person.size == pytest.approx([0.5, 0.7, 1.7])
    robot.look(yaw=np.pi, times=12)
    assert [cuboid.label for cuboid in robot.cuboids] == ["chair"]


def test_a_passing_car_keeps_its_id_at_three_frames_a_second():
    robot, ids = Robot(), set()
    for x in range(40, 8, -4):
        robot.seconds += 0.23
        ids.add(robot.look([box("car", x, 3, size=(4.2, 1.7, 1.5), position_std=0.04 * x)]).cuboids[0].id)
    assert len(ids) == 1
    assert robot.cuboids[0].center[0] == pytest.approx(x, abs=0.5)
