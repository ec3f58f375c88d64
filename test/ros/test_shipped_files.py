"""`launch` is not among the wheels, so the launch files are read as text."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

pytest.importorskip("rclpy", reason="needs ROS 2: run `make test`")

from scene_parsing_ros.ros.outputs import KINDS

ROOT = Path(__file__).parents[2]
SHARE = ROOT / "install/share/scene_parsing_ros"


@pytest.mark.parametrize("name", ["camera", "rgbd", "bag"])
def test_all_that_a_launch_file_names_is_installed(name):
    text = (SHARE / f"launch/{name}.launch.py").read_text()
    files = re.findall(r'"([\w.]+\.(?:yaml|rviz|py))"', text)
    assert files
    assert all(any(SHARE.glob(f"*/{file}")) for file in files)
    dependencies = {element.text for element in ElementTree.parse(ROOT / "package.xml").iter("exec_depend")}
    for package, executable in re.findall(r'package="(\w+)",\s+executable="(\w+)"', text):
        assert package in dependencies or (ROOT / "install/lib" / package / executable).is_file()


@pytest.mark.parametrize("name", ["scene_parser.rviz", "nav2_costmap.yaml"])
def test_the_topics_that_a_config_names_are_published(name):
    topics = re.findall(r"scene_parser/(\w+)", str(yaml.safe_load((SHARE / "config" / name).read_text())))
    assert topics
    assert set(topics) <= KINDS.keys()
