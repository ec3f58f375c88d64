from dataclasses import replace

import numpy as np
import pytest
import torch
from builders import FLOOR, box
from scipy.stats import norm

from scene_parsing_ros.learning.reinforce import SAMPLES, reinforce_loss
from scene_parsing_ros.learning.stability_loss import SceneDistribution, StabilityLoss
from scene_parsing_ros.models.observation import Observation
from scene_parsing_ros.models.weights import load_heads
from scene_parsing_ros.physics.stability import MAX_SHIFT
from scene_parsing_ros.samples import sample_frames


def mean_gradient(loss, mean, repeats):
    torch.manual_seed(0)
    return np.mean([torch.autograd.grad(loss(), mean)[0].numpy() for _ in range(repeats)], axis=0)


def test_the_estimator_matches_the_gradient_of_a_quadratic_reward():
    mean, std = torch.tensor([0.5, -1.0], requires_grad=True), torch.tensor([0.3, 0.6])
    found = mean_gradient(lambda: reinforce_loss(mean, std, lambda c: 7 - c @ c), mean, 1000)
    assert found == pytest.approx((1 - 1 / SAMPLES) * np.array([1, -2]), rel=0.06)


def scene_of(cuboids, height_std):
    mean = torch.zeros(6 * len(cuboids), requires_grad=True)
    std = torch.tensor([1e-4, 1e-4, height_std, 1e-4, 1e-4, 1e-4] * len(cuboids))
    return SceneDistribution(cuboids, [FLOOR], np.array([np.eye(3)] * len(cuboids)), [], mean, std)


def test_bullets_gradient_for_a_floating_box_is_the_analytic_one(knowledge):
    """It is stable when it drops less than 5 cm, so E[S] = Phi((0.05 - gap) / std)."""
    gap, std = 0.06, 0.02
    scene, loss = scene_of([box(bottom=gap, support="floor")], std), StabilityLoss(knowledge)
    expected = (1 - 1 / SAMPLES) * norm.pdf((MAX_SHIFT - gap) / std) / std
    assert mean_gradient(lambda: loss.of_scene(scene), scene.mean, 100)[2] == pytest.approx(expected, rel=0.1)


def test_a_tucked_chair_is_not_pulled_out(knowledge):
    table = box("table", size=(1, 1.6, 0.75), support="floor")
    chair = box("chair", 0.3, size=(0.5, 0.5, 0.9), support="floor")
    loss, verdicts = StabilityLoss(knowledge), []
    for other in (chair, replace(chair, label="dresser")):
        scene = replace(scene_of([table, other], 1e-4), std=torch.tensor([0.3, *[1e-4] * 11]))
        verdicts.append(mean_gradient(lambda scene=scene: loss.of_scene(scene), scene.mean, 5)[0])
    assert verdicts[0] == 0 < verdicts[1]


def test_physics_reaches_the_primitive_branch_and_the_lstm_and_nothing_else(parser, knowledge):
    heads = load_heads()
    percepts = [heads.perceive(Observation.of(frame, parser.backbone(frame.image))) for frame in sample_frames()]
    torch.manual_seed(0)
    StabilityLoss(knowledge)(heads, percepts, np.random.default_rng(0)).backward()
    reached = {
        name for name, parameter in heads.named_parameters() if parameter.grad is not None and parameter.grad.any()
    }
    assert {"prim_rcnn.branch.box.shared.weight", "layout.setback.weight"} <= reached
    assert all(name.startswith(("prim_rcnn.branch.", "layout.")) for name in reached)
