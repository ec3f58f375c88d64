import os
import shutil
import subprocess

import numpy as np
import pytest

from scene_parsing_ros.io.scenes import read_scenes
from scene_parsing_ros.samples import DATASET, sample_frames

BEDROOM = DATASET.with_name("bedroom.jpg")


def run(folder, *arguments, **environment):
    command = ["scene-parsing", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, env=os.environ | environment)


def test_a_dataset_gives_scenes_and_pictures(tmp_path):
    result = run(tmp_path, "parse", DATASET, "--pictures", "p", "--min-score", "0.6")
    scenes = list(read_scenes(tmp_path / "scenes.jsonl"))
    assert (result.returncode, [scene.id for scene in scenes], len(os.listdir(tmp_path / "p"))) == (0, [0, 1, 2, 3], 8)
    assert min(cuboid.score for scene in scenes for cuboid in scene.cuboids) >= 0.6


def test_a_photograph_with_no_calibration_has_its_lens_estimated(tmp_path):
    run(tmp_path, "parse", BEDROOM, "--bag", "out")
    [scene] = read_scenes(tmp_path / "scenes.jsonl")
    assert (scene.calibration, (tmp_path / "out/metadata.yaml").exists()) == ("estimated", True)
    assert abs(np.log(scene.camera.fx / sample_frames()[0].camera.fx)) < 3 * scene.log_focal_std < 1


def test_one_bad_file_does_not_cost_the_others(tmp_path):
    (tmp_path / "a.jpg").write_bytes(BEDROOM.read_bytes()[:3000])
    shutil.copy(BEDROOM, tmp_path / "b.JPG")
    (tmp_path / "notes.txt").touch()
    result = run(tmp_path, "parse", ".", "--fov", "66")
    [scene] = read_scenes(tmp_path / "scenes.jsonl")
    assert (result.returncode, scene.id, scene.source) == (1, 1, "b.JPG")
    assert "bed" in {cuboid.label for cuboid in scene.cuboids}
    assert result.stderr.startswith("skipped: Cannot read a.jpg")


@pytest.mark.parametrize(
    ("arguments", "environment", "cause"),
    [
        (["junk", "--fov", "60"], {}, "Cannot read junk"),
        (["absent.jpg"], {}, "does not exist"),
        ([BEDROOM, "--bag", "junk"], {}, "never overwritten"),
        ([BEDROOM, "--fov", "1.2"], {}, "in degrees"),
        ([BEDROOM, "--fov", "60", "--min-score", "50"], {}, "min_score"),
        ([BEDROOM, "--calibration", "junk"], {}, "junk"),
        ([BEDROOM, "--fov", "60", "--output", "junk"], {}, "did not write it"),
        ([BEDROOM, "--fov", "60", "--weights", "junk"], {}, "Cannot use the weights junk"),
        ([BEDROOM, "--fov", "60"], {"HF_HUB_OFFLINE": "1"}, "Cannot download facebook/dinov2-small"),
    ],
)
def test_bad_input_gives_one_line_and_loses_nothing(tmp_path_factory, arguments, environment, cause):
    folder, empty = tmp_path_factory.mktemp("work"), str(tmp_path_factory.mktemp("cache"))
    for name in ("junk", "scenes.jsonl"):
        (folder / name).write_text("mine")
    result = run(folder, "parse", *arguments, **environment, XDG_CACHE_HOME=empty, HF_HUB_CACHE=empty)
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1, result.stderr
    assert cause in result.stderr
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"junk": "mine", "scenes.jsonl": "mine"}
