import numpy as np
import pytest
import torch

from scene_parsing_ros import SceneParser
from scene_parsing_ros.geometry import iou
from scene_parsing_ros.learning.recipe import Recipe, Source
from scene_parsing_ros.learning.training import train_and_save
from scene_parsing_ros.models.backbone import Backbone
from scene_parsing_ros.models.encoders import Dinov2Small
from scene_parsing_ros.models.weights import SHIPPED, checksum_of, load_heads
from scene_parsing_ros.samples import EXAM, PRACTICE, sample_frames
from scene_parsing_ros.settings import Settings

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


class ExactBackbone(Backbone):
    def __init__(self):
        model, self.patches = Dinov2Small(), Settings().effort.patches
        self._run = lambda images: model(torch.from_numpy(images))


def test_cuda_gives_the_cuboids_of_float32_on_the_cpu():
    exact = SceneParser(Settings(device="cpu", refine=False), backbone=ExactBackbone())
    cuda = SceneParser(Settings(device="cuda", refine=False, min_score=0.3))
    for frame in sample_frames():
        expected, found = exact.parse(frame), cuda.parse(frame)
        assert found.up == pytest.approx(expected.up, abs=2e-3)
        assert np.mean([max(iou(a, b) for b in found.cuboids) for a in expected.cuboids]) > 0.9


def test_every_stage_trains_on_cuda(tmp_path, monkeypatch):
    monkeypatch.setattr("scene_parsing_ros.learning.training.cache_folder", lambda name: tmp_path)
    stages = {"physics": True, "unlabelled": (EXAM,), "calibration": EXAM}
    recipe = Recipe(datasets=(Source(path=PRACTICE),), initial_weights=SHIPPED, steps=4, **stages)
    train_and_save(recipe, tmp_path / "heads.safetensors", "cuda")
    assert checksum_of(load_heads(tmp_path / "heads.safetensors")) != checksum_of(load_heads())
