"""Start, status, swap, restart and rollback, through the installed node and its real trainer."""

import itertools

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2: run `make test`")

from scene_parsing_ros.geometry import Frame
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.models.weights import load_heads, save_heads
from scene_parsing_ros.ros.driver import running_node
from scene_parsing_ros.samples import PRACTICE, sample_frames
from scene_parsing_ros.srv import Finetune


def command(node, name, steps=0):
    return node.call("finetune", Finetune, command=name, steps=steps)


def heights(node):
    node.parse(sample_frames()[1])  # an image that overtakes its camera_info is given the previous frame's lens
    return [cuboid.pose.position.y for cuboid in node.parse(sample_frames()[1])["cuboids"].cuboids]


def test_weights_whose_boxes_float_are_mended_kept_and_rolled_back(tmp_path):
    heads, floating = load_heads(), tmp_path / "floating.safetensors"
    heads.prim_rcnn.branch.box.shared.bias.data[5] += 0.24  # 12 cm up
    save_heads(heads, floating)
    stored = floating.read_bytes()
    parameters = ["device:=cpu", "refine:=false", f"weights:={floating}", f"finetune_folder:={tmp_path / 'kept'}"]
    with running_node(parameters) as node:
        before, dataset = heights(node), Dataset(PRACTICE)
        assert "Give one of start" in command(node, "begin").message
        assert "different views" in command(node, "start").message
        for frame in map(dataset.frame, range(len(dataset))):
            node.parse(Frame(frame.image, frame.camera))
        started = command(node, "start", 60)
        assert (started.success, started.state) == (True, "running")
        assert not command(node, "start").success
        assert heights(node) == before
        statuses = []
        for _ in itertools.takewhile(lambda _: not statuses or statuses[-1].state == "running", range(600)):
            node.spin_until(lambda: False, 0.5)
            statuses.append(command(node, "status"))
        assert statuses[-1].state == "accepted", statuses[-1].message
        progress = [status.progress for status in statuses]
        assert (progress == sorted(progress), len(set(progress)) > 3, progress[-1]) == (True, True, 1)
        after = heights(node)
        assert after[0] > before[0] + 0.03
    with running_node(parameters) as node:
        assert heights(node) == after
        assert command(node, "rollback").success
        assert heights(node) == before
        assert not command(node, "rollback").success
    assert floating.read_bytes() == stored
