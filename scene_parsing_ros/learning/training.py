"""Training of the heads from a recipe, on cached features."""

import os
from collections import deque
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from scene_parsing_ros.commonsense.knowledge import load_knowledge
from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.learning.calibration import calibrate
from scene_parsing_ros.learning.examples import CachedBackbone, cache_examples
from scene_parsing_ros.learning.growing import grown
from scene_parsing_ros.learning.labelling import labelled
from scene_parsing_ros.learning.optimiser import Schedule, optimise
from scene_parsing_ros.learning.ranks import first_rank_first, process_group, rank
from scene_parsing_ros.learning.recipe import Recipe
from scene_parsing_ros.learning.relabelling import Relabeller
from scene_parsing_ros.learning.stability_loss import StabilityLoss
from scene_parsing_ros.learning.stages import Stages
from scene_parsing_ros.learning.unlabelled import unlabelled_frames
from scene_parsing_ros.models.devices import choose_device
from scene_parsing_ros.models.heads import Heads
from scene_parsing_ros.models.weights import check_writable, checksum_of, load_heads, save_heads
from scene_parsing_ros.storage import cache_folder, digest

UNLABELLED = {"void"}


def train_and_save(recipe: Recipe, output: Path, device_name: str) -> None:
    check_writable(output)
    held_out = recipe.calibration and Dataset(recipe.calibration)
    device = choose_device(device_name)
    with process_group(device):
        backbone = CachedBackbone(device, recipe.backbone)
        heads = train(recipe, backbone, device)
        if rank() > 0:
            return
    if held_out:
        calibrate(heads, held_out, backbone)
    save_heads(heads, output)
    print(f"Wrote {output}")


def train(recipe: Recipe, backbone: CachedBackbone, device: torch.device) -> Heads:
    """Label, cache and train. Each stage takes up where an interrupted run of the same recipe left it."""
    with first_rank_first():
        relabel = Relabeller(load_heads(recipe.relabel_with), device) if recipe.relabel_with else None
        datasets = [labelled(Dataset(source.path), recipe.labels, device, relabel) for source in recipe.datasets]
        torch.manual_seed(recipe.seed)
        heads = _initial_heads(recipe, datasets).to(device)
        pools = [
            cache_examples(dataset, source.views, backbone, heads.labels, heads.surface_labels)
            for dataset, source in zip(datasets, recipe.datasets, strict=True)
        ]
    for source, pool in zip(recipe.datasets, pools, strict=True):
        if not pool:
            raise SceneParsingError(f"{source.path} has no images. Give a dataset that has some.")
    key = digest(recipe.model_dump(exclude={"calibration"}), pools, checksum_of(heads), os.environ.get("WORLD_SIZE"))
    unlabelled = [frame for path in recipe.unlabelled for frame in unlabelled_frames(Dataset(path), heads, backbone)]
    shares, stability = [source.share for source in recipe.datasets], StabilityLoss(load_knowledge())
    stages = Stages(heads, device, pools, shares, recipe.batch_size, stability, recipe.physics, unlabelled)
    schedule = Schedule(recipe.steps, recipe.learning_rate, recipe.weight_decay, recipe.seed)
    losses: deque[float] = deque(maxlen=100)
    with tqdm(desc="Training", total=recipe.steps, mininterval=1, disable=rank() > 0) as progress:
        for done, loss in optimise(heads, stages, schedule, cache_folder("checkpoints") / f"{key}.safetensors"):
            losses.append(loss)
            progress.set_postfix(loss=f"{np.mean(losses):.2f}", refresh=False)
            progress.update(done - progress.n)
    return heads.eval()


def _initial_heads(recipe: Recipe, datasets: Sequence[Dataset]) -> Heads:
    pixel_labels = {name for dataset in datasets for name in dataset.class_names} - UNLABELLED
    surface_labels = {*pixel_labels, *recipe.labels, "floor", "ceiling", "wall"}
    if recipe.initial_weights is None:
        return Heads(labels=recipe.labels, surface_labels=sorted(surface_labels), backbone=recipe.backbone)
    heads = load_heads(recipe.initial_weights)
    if heads.backbone != recipe.backbone:
        raise SceneParsingError(
            f"{recipe.initial_weights} has the backbone {heads.backbone}. Give the recipe the same."
        )
    return grown(heads, recipe.labels, sorted({*heads.surface_labels, *surface_labels}))
