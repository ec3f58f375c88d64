import math
import os
import socket
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from scene_parsing_ros import SceneParser
from scene_parsing_ros.commonsense.knowledge import load_knowledge
from scene_parsing_ros.commonsense.refiner import Refiner
from scene_parsing_ros.experiments.measuring import measure
from scene_parsing_ros.geometry import yaw_rotation
from scene_parsing_ros.geometry.labels import INDOOR_LABELS
from scene_parsing_ros.learning import optimiser, stages, training
from scene_parsing_ros.learning.batches import Batch, make_batch
from scene_parsing_ros.learning.calibration import logistic_regression
from scene_parsing_ros.learning.examples import CachedBackbone, cache_examples
from scene_parsing_ros.learning.losses import box_losses, primitive_losses, supervised_losses, total
from scene_parsing_ros.learning.recipe import read_recipe
from scene_parsing_ros.models.factored3d import Factored3d
from scene_parsing_ros.models.heads import Heads
from scene_parsing_ros.models.primitives import YAW_BINS, Primitives, decode_yaw
from scene_parsing_ros.models.weights import SHIPPED, checksum_of, load_heads
from scene_parsing_ros.settings import Settings

CPU = torch.device("cpu")
SURFACES = (*INDOOR_LABELS, "floor", "ceiling", "wall")
RANK_SCRIPT = """
import os, pathlib
from scene_parsing_ros.cli.main import app
from scene_parsing_ros.learning import training

def recorded(*arguments, train=training.train):
    heads = train(*arguments)
    pathlib.Path(os.environ["RANK"] + ".txt").write_text(training.checksum_of(heads))
    return heads

training.train = recorded
app(["train", "r.yaml", "--device", "cpu"])
"""


@pytest.fixture(scope="module")
def backbone(scratch_cache):
    made = CachedBackbone(CPU)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", scratch_cache)
        yield made


@pytest.fixture(scope="module")
def examples(rooms, backbone):
    return cache_examples(rooms, 1, backbone, INDOOR_LABELS, SURFACES)


def new_heads():
    torch.manual_seed(0)
    return Heads(labels=INDOOR_LABELS, surface_labels=SURFACES)


def run(heads, examples, steps, checkpoint=None):
    objective = stages.Stages(heads, CPU, [examples], [1], 2, None)
    return list(optimiser.optimise(heads, objective, optimiser.Schedule(steps, 1.5e-3, 0.1), checkpoint))


def test_training_lowers_the_loss_and_reaches_every_parameter_but_the_one_for_physics(examples):
    heads, batch = new_heads(), make_batch(examples[:4], np.random.default_rng(0), CPU)
    before = total(supervised_losses(heads, batch)).item()
    run(heads, examples[:4], 30)
    heads.zero_grad()
    after = total(supervised_losses(heads, batch))
    after.backward()
    assert after < 0.8 * before
    assert [name for name, p in heads.named_parameters() if p.grad is None or not p.grad.any()] == [
        "layout.setback.weight"
    ]


def test_an_interrupted_run_ends_as_an_unbroken_one(examples, tmp_path, monkeypatch):
    unbroken, resumed = new_heads(), new_heads()
    run(unbroken, examples, 4)
    batches = []

    def stop_at_the_third(*arguments):
        batches.append(make_batch(*arguments))
        if len(batches) == 3:
            raise KeyboardInterrupt
        return batches[-1]

    monkeypatch.setattr(optimiser, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(stages, "make_batch", stop_at_the_third)
    with pytest.raises(KeyboardInterrupt):
        run(new_heads(), examples, 4, tmp_path / "b.safetensors")
    run(resumed, examples, 4, tmp_path / "b.safetensors")
    assert len(batches) == 5
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=1e-4)


def test_a_recipe_trains_its_own_classes_into_usable_weights(rooms, backbone, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "CachedBackbone", lambda device, name: backbone)
    (tmp_path / "r.yaml").write_text(f"datasets: [{{path: {rooms.path}, views: 1}}]\nlabels: [chair, robot]\nsteps: 2")
    training.train_and_save(read_recipe(tmp_path / "r.yaml"), tmp_path / "w.safetensors", "cpu")
    assert load_heads(tmp_path / "w.safetensors").labels == ("chair", "robot")


def test_weights_trained_on_the_resnet_parse_with_it(rooms, backbone, tmp_path):
    (tmp_path / "r.yaml").write_text(f"datasets: [{{path: {rooms.path}, views: 1}}]\nbackbone: resnet50\nsteps: 1")
    training.train_and_save(read_recipe(tmp_path / "r.yaml"), tmp_path / "w.safetensors", "cpu")
    parser = SceneParser(Settings(weights=tmp_path / "w.safetensors", device="cpu"))
    assert parser.backbone.name == "resnet50"
    assert parser.parse(rooms.frame(0)).planes[0].label == "floor"


def test_factored3d_learns_the_cuboids_of_given_boxes(rooms, backbone):
    torch.manual_seed(0)
    heads = Factored3d(labels=INDOOR_LABELS, surface_labels=SURFACES)
    resnet, few = CachedBackbone(CPU, "resnet18"), rooms.subset(range(2))
    before = measure(heads, few, resnet, Refiner(load_knowledge()))["average IoU"]
    run(heads, cache_examples(few, 1, resnet, INDOOR_LABELS, SURFACES), 60)
    assert measure(heads, few, resnet, Refiner(load_knowledge()))["average IoU"] > before + 0.15


def test_frames_with_2d_boxes_teach_nothing_of_their_3d_labels(examples):
    def loss(batch):
        torch.manual_seed(0)
        return total(box_losses(heads, batch)).item()

    heads, batch = new_heads(), make_batch(examples[:8], np.random.default_rng(0), CPU)
    assert batch.observation.depth.any() and batch.observation.up.any()
    fields = ("depth", "normals", "up", "centers", "sizes", "rotations")
    blanked = [replace(t, **{name: torch.zeros_like(getattr(t, name)) for name in fields}) for t in batch.targets]
    shifted = [replace(target, boxes=target.boxes + 30) for target in batch.targets]
    assert loss(batch) == loss(Batch(batch.observation.unmeasured(), blanked))
    assert loss(batch) != loss(Batch(batch.observation, shifted))


@pytest.mark.parametrize("stage", ["", "physics: true", "unlabelled: [{path}]"])
def test_only_the_stages_with_physics_move_the_walls(rooms, backbone, tmp_path, stage):
    recipe = (
        f"datasets: [{{{{path: {{path}}, views: 1}}}}]\ninitial_weights: {SHIPPED}\nsteps: 4\nbatch_size: 4\n"
        f"learning_rate: 1.0e-5\n{stage}"
    )
    (tmp_path / "r.yaml").write_text(recipe.format(path=rooms.path))
    heads = training.train(read_recipe(tmp_path / "r.yaml"), backbone, CPU)
    assert heads.layout.setback.weight.any() == bool(stage)


def test_an_unknown_camera_height_is_left_out(examples):
    batch = make_batch(examples[:2], np.random.default_rng(0), CPU)
    unknown = [replace(target, camera_height=torch.tensor(0.0)) for target in batch.targets]
    assert supervised_losses(new_heads(), batch)["height"] > 0
    assert supervised_losses(new_heads(), Batch(batch.observation, unknown))["height"] == 0


@pytest.mark.parametrize("quarters", range(4))
@pytest.mark.parametrize("front_known", [False, True])
def test_a_quarter_turn_costs_nothing_unless_the_front_is_known(quarters, front_known):
    logits = 20 * torch.eye(YAW_BINS)[None, 2]
    size, zero = torch.tensor([[2.0, 1, 1]]), torch.zeros(1)
    guess = Primitives(torch.eye(3)[None], torch.zeros(1, 3), size.log(), decode_yaw(logits), logits, *[zero] * 4)
    rotation = torch.tensor(yaw_rotation(math.radians(30 + 90 * quarters))).float()[None]
    true_size = size[:, [1, 0, 2]] if quarters % 2 else size
    losses = primitive_losses(guess, torch.zeros(1, 3), true_size, rotation, torch.tensor([front_known]))
    assert losses["size"] == 0
    assert (losses["rotation"] > 1) == (front_known and quarters > 0)


def test_calibration_recovers_known_weights():
    random, weights = np.random.default_rng(0), np.array([-1, 0.5, 2, -1])
    cues = np.c_[np.ones(20000), random.normal(size=(20000, 3))]
    hits = random.logistic(size=len(cues)) < cues @ weights
    assert logistic_regression(cues, hits) == pytest.approx(weights, abs=0.1)


def test_two_ranks_train_one_model_on_more_data(rooms, backbone, tmp_path):
    (tmp_path / "r.yaml").write_text(f"datasets: [{{path: {rooms.path}, views: 1}}]\nsteps: 3\nbatch_size: 1")
    (tmp_path / "rank.py").write_text(RANK_SCRIPT)
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        launcher.append(f"--master-port={probe.getsockname()[1]}")
    subprocess.run([*launcher, "rank.py"], cwd=tmp_path, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"}, check=True)
    alone = training.train(read_recipe(tmp_path / "r.yaml"), backbone, CPU)
    first, second = ((tmp_path / f"{rank}.txt").read_text() for rank in (0, 1))
    assert first == second == checksum_of(load_heads(tmp_path / "heads.safetensors"))
    assert first != checksum_of(alone)
