from dataclasses import replace

import numpy as np
import pybullet
import pytest
from builders import FLOOR, WALL, box
from typer.testing import CliRunner

from scene_parsing_ros.cli.main import app
from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Camera, Scene
from scene_parsing_ros.geometry.outlines import level_hull
from scene_parsing_ros.geometry.transforms import BODY_FROM_OPTICAL
from scene_parsing_ros.io.images import write_image
from scene_parsing_ros.io.scenes import write_scenes
from scene_parsing_ros.samples import sample_frames

CUBOIDS = [
    box("table", 2, size=(0.8, 1.4, 0.75), yaw=0.3, support="floor"),
    box("chair", 1.6, size=(0.5, 0.5, 0.9), support="floor"),
    box('<a & "b">', 2.1, bottom=0.75, size=(0.2, 0.2, 0.2), support="table"),
    box("television", 2.9, 2, 1.2, (0.2, 1, 0.5), support="wall"),
    box("door", 3, -2, size=(0.1, 0.9, 2), support="floor"),
    box("bed", 2, score=0.2),
]
TO_CAMERA = BODY_FROM_OPTICAL.T, np.array([0, 1.2, 0])
PLANES = level_hull(FLOOR, np.array([[0, -4, 0], [3, -4, 0], [3, 4, 0], [0, 4, 0.0]])), WALL
ROOM = Scene(
    Camera.from_fov(64, 48, 80),
    np.array([0.0, -1, 0]),
    *(tuple(part.transformed(*TO_CAMERA) for part in parts) for parts in (CUBOIDS, PLANES)),
)


def export(folder, name, *options, scenes=(ROOM,)):
    write_scenes(folder / "s.jsonl", scenes)
    arguments = ["export", folder / "s.jsonl", "--output", folder / name, *options]
    CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return str(folder / name)


@pytest.fixture
def bullet():
    client = {"physicsClientId": pybullet.connect(pybullet.DIRECT)}
    pybullet.setGravity(0, 0, -9.81, **client)
    yield client
    pybullet.disconnect(**client)


def movements(path, bullet):
    """Of the bodies that are free to move, over three seconds."""
    free = [b for b in pybullet.loadSDF(path, **bullet) if pybullet.getDynamicsInfo(b, -1, **bullet)[0]]
    before = [pybullet.getBasePositionAndOrientation(body, **bullet)[0] for body in free]
    for _ in range(720):
        pybullet.stepSimulation(**bullet)
    return np.linalg.norm(
        np.subtract([pybullet.getBasePositionAndOrientation(b, **bullet)[0] for b in free], before), axis=1
    )


def test_a_world_with_a_tucked_chair_stays_standing_and_a_floating_box_falls(tmp_path, bullet):
    floating = replace(ROOM, cuboids=(*ROOM.cuboids, box("sofa", 1, 2, 0.5, support="floor").transformed(*TO_CAMERA)))
    assert movements(export(tmp_path, "w.sdf", scenes=[floating]), bullet) == pytest.approx([0, 0, 0.5], abs=0.01)


@pytest.mark.parametrize("index", range(4))
def test_a_parsed_room_stays_standing(tmp_path, bullet, parser, index):
    assert movements(export(tmp_path, "w.sdf", scenes=[parser.parse(sample_frames()[index])]), bullet).max() < 0.02


def test_a_urdf_has_each_thing_where_it_is(tmp_path, bullet):
    pybullet.loadURDF(export(tmp_path, "w.urdf"), useFixedBase=True, **bullet)
    starts, ends = (
        [[2.1, 0, 3], [2.2, 0.5, 3], [0, 2, 1.4], [0, -2, 1]],
        [[2.1, 0, -1], [2.2, 0.5, -1], [5, 2, 1.4], [5, -2, 1]],
    )
    hits = np.array([hit[3] for hit in pybullet.rayTestBatch(starts, ends, **bullet)])
    assert hits[[0, 1, 2, 3], [2, 2, 0, 0]] == pytest.approx([0.95, 0.75, 2.8, 3.0], abs=0.01)


def test_meshes_and_clouds_open_again(tmp_path):
    open3d, trimesh = pytest.importorskip("open3d", reason="needs the export extra"), pytest.importorskip("trimesh")
    mesh, glb = open3d.io.read_triangle_mesh(export(tmp_path, "m.ply")), trimesh.load_scene(export(tmp_path, "m.glb"))
    assert (len(mesh.triangles), mesh.has_vertex_colors()) == (7 * 12, True)
    assert mesh.get_max_bound()[2] == pytest.approx(2.5) == glb.bounds[1, 1]
    write_image(tmp_path / "red.png", np.full((48, 64, 3), (255, 0, 0), np.uint8))
    seen = open3d.io.read_point_cloud(export(tmp_path, "c.ply", "--image", tmp_path / "red.png"))
    assert np.asarray(seen.colors).mean(0) == pytest.approx([1, 0, 0])
    assert seen.get_max_bound()[0] == pytest.approx(3, abs=1e-3)
    assert len(np.unique(open3d.io.read_point_cloud(export(tmp_path, "c.pcd")).colors, axis=0)) >= 7


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [("w.sdf", [], "several scenes"), ("w.sdf", ["--id", "7"], "no scene 7"), ("w.obj", [], ".glb")],
)
def test_a_mistake_is_named_and_loses_nothing(tmp_path, name, options, cause):
    (tmp_path / name).write_text("mine")
    with pytest.raises(SceneParsingError, match=cause):
        export(tmp_path, name, *options, scenes=[ROOM, replace(ROOM, id=1)])
    assert (tmp_path / name).read_text() == "mine"
