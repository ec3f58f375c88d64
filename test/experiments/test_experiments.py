import pytest
import torch

from scene_parsing_ros.experiments import training
from scene_parsing_ros.experiments.plan import FACTORED3D, PRIM_RCNN, Run, Size
from scene_parsing_ros.experiments.report import write_report
from scene_parsing_ros.experiments.running import Experiments
from scene_parsing_ros.io.images import read_image

TINY = Size(frames=6, test_frames=3, batch_size=1, steps=2, stage_steps=2, transfer_steps=2, transfer_stage_steps=4)
RUNS = [Run("transfer", PRIM_RCNN, 1.0), Run("fractions", FACTORED3D, 0.25)]


@pytest.fixture(scope="module")
def performed(scratch_cache, rooms, tmp_path_factory):
    """The experiments, and for each stage that was trained: its steps, and whether physics took part."""
    folder, stages, optimise = tmp_path_factory.mktemp("experiments"), {}, training.optimise

    def recorded(heads, objective, schedule, checkpoint):
        study = checkpoint.parent.name.partition("-")[0]
        stages[study, checkpoint.stem] = schedule.steps, bool(objective.physics_on_labelled or objective.unlabelled)
        return optimise(heads, objective, schedule, checkpoint)

    experiments = Experiments(folder, TINY, (rooms.subset(range(3)), rooms.subset(range(3, 6))), torch.device("cpu"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", scratch_cache)
        patch.setattr(training, "optimise", recorded)
        experiments.perform(RUNS)
    return experiments, stages


@pytest.mark.parametrize(
    ("study", "arm", "control"),
    [
        ("transfer", ["FT"], ["control"]),
        ("transfer", ["2D and FT"], ["2D"]),
        ("fractions", ["P 1", "P 2"], ["control 1", "control 2"]),
        ("fractions", ["P 1", "FT"], ["control 1", "control 2"]),
    ],
)
def test_every_arm_with_physics_has_a_control_of_equal_steps(performed, study, arm, control):
    _, stages = performed
    for with_physics, without in zip(arm, control, strict=True):
        steps = stages[study, without][0]
        assert (stages[study, with_physics], stages[study, without]) == ((steps, True), (steps, False))


def test_finished_runs_are_kept_and_reported(performed, monkeypatch):
    experiments, _ = performed
    monkeypatch.setattr(training, "optimise", None)
    experiments.perform(RUNS)
    text = write_report(experiments.results(), experiments.folder)
    assert "| 100% | +2D+FT |" in text and "| 25% | +P+FT |" in text and "average IoU |" in text
    assert read_image(experiments.folder / "plots.png").std() > 10


def test_the_report_gives_the_mean_and_spread_of_seeds(tmp_path):
    results = {Run("transfer", PRIM_RCNN, 1.0, seed): {"+FT": {"stable": 0.1 * (seed + 1)}} for seed in range(3)}
    assert "| 100% | +FT | 0.20 ± 0.10 |" in write_report(results, tmp_path)


def test_each_seed_labels_other_frames_and_leaves_the_rest_unlabelled(rooms):
    splits = [
        [{image["id"] for image in part.images} for part in training.split(rooms, 0.25, seed)] for seed in range(3)
    ]
    assert len(set.union(*(labelled for labelled, _ in splits))) == 9
    assert all(labelled | rest == set(range(12)) and not labelled & rest for labelled, rest in splits)
