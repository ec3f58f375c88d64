import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from scene_parsing_ros.commonsense.knowledge import load_knowledge
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.physics.world import World
from scene_parsing_ros.settings import Settings
from scene_parsing_ros.storage import cache_folder

ROS_HOME = tempfile.TemporaryDirectory()  # so that no test meets, or leaves, a real node's finetuned weights
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
os.environ["ROS_HOME"] = ROS_HOME.name
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("SCENE_PARSING_DATA", "/nonexistent"))
    if not (folder / "nyu").is_dir():
        pytest.skip("needs real photographs: set SCENE_PARSING_DATA to the folder that holds nyu/")
    return folder


@pytest.fixture(scope="session")
def nyu(data):
    return Dataset(data / "nyu/val.json")


@pytest.fixture(scope="session")
def parser():
    from scene_parsing_ros import SceneParser

    return SceneParser(Settings(device="cpu"))


@pytest.fixture(scope="session")
def rooms(tmp_path_factory):
    """A small rendered dataset."""
    from scene_parsing_ros.synthetic.datasets import RoomSeries, render_dataset

    return Dataset(render_dataset(tmp_path_factory.mktemp("rooms"), 12, RoomSeries("test")))


@pytest.fixture(scope="session")
def world():
    return World()


@pytest.fixture(scope="session")
def knowledge():
    return load_knowledge()


@pytest.fixture(scope="session")
def scratch_cache(tmp_path_factory):
    """For `XDG_CACHE_HOME`: empty but for the converted backbones, which take long to make."""
    folder = tmp_path_factory.mktemp("cache")
    (folder / "scene_parsing_ros").mkdir()
    (folder / "scene_parsing_ros/backbone").symlink_to(cache_folder("backbone"))
    return str(folder)
