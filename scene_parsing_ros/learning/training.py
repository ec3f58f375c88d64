"""Supervised training of the heads on cached features."""

import math
import os
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.learning.batches import make_batch
from scene_parsing_ros.learning.calibration import calibrate
from scene_parsing_ros.learning.checkpoints import restore_checkpoint, save_checkpoint
from scene_parsing_ros.learning.examples import CachedBackbone, Example, cache_examples
from scene_parsing_ros.learning.labelling import labelled
from scene_parsing_ros.learning.losses import supervised_losses, total
from scene_parsing_ros.learning.ranks import average_gradients, first_rank_first, process_group, rank
from scene_parsing_ros.learning.recipe import Recipe
from scene_parsing_ros.learning.relabelling import Relabeller
from scene_parsing_ros.models.devices import choose_device, reduced_precision
from scene_parsing_ros.models.heads import Heads
from scene_parsing_ros.models.layout import STEP_LABELS
from scene_parsing_ros.models.weights import SHIPPED, checksum_of, load_heads, save_heads
from scene_parsing_ros.storage import cache_folder, digest

WARM_UP_SHARE = 0.03
MAX_GRADIENT_NORM = 3.0
CHECKPOINT_SECONDS = 30.0
UNLABELLED = "void"


def train_and_save(recipe: Recipe, output: Path, device_name: str) -> None:
    if output.resolve() == SHIPPED.resolve() or output.is_dir() or output.suffix != ".safetensors":
        raise SceneParsingError(f"Cannot write the weights to {output}. Give a new name that ends in .safetensors.")
    output.parent.mkdir(parents=True, exist_ok=True)
    held_out = recipe.calibration and Dataset(recipe.calibration)
    device = choose_device(device_name)
    with process_group(device):
        backbone = CachedBackbone(device)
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
        relabel = Relabeller(load_heads(recipe.relabel_with), backbone, device) if recipe.relabel_with else None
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
    optimise(heads, pools, recipe, cache_folder("checkpoints") / f"{key}.safetensors", device)
    return heads.eval()


def _initial_heads(recipe: Recipe, datasets: Sequence[Dataset]) -> Heads:
    if recipe.initial_weights is None:
        pixel_labels = {name for dataset in datasets for name in dataset.info.get("label_names", ())} - {UNLABELLED}
        return Heads(labels=recipe.labels, surface_labels=sorted({*pixel_labels, *recipe.labels, *STEP_LABELS}))
    heads = load_heads(recipe.initial_weights)
    if heads.labels != recipe.labels:
        raise SceneParsingError(f"{recipe.initial_weights} has the labels {heads.labels}. Give the recipe the same.")
    return heads


def optimise(
    heads: Heads, pools: Sequence[Sequence[Example]], recipe: Recipe, checkpoint: Path, device: torch.device
) -> None:
    """AdamW with a cosine schedule. Each step has its own seed, so a resumed run equals an unbroken one."""
    matrices = [parameter for parameter in heads.parameters() if parameter.ndim > 1]
    vectors = [parameter for parameter in heads.parameters() if parameter.ndim <= 1]
    groups = [{"params": matrices, "weight_decay": recipe.weight_decay}, {"params": vectors, "weight_decay": 0.0}]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    done = restore_checkpoint(checkpoint, heads.train(), optimizer)
    shares = np.array([source.share for source in recipe.datasets])
    saved_at, running_loss = time.monotonic(), 0.0
    progress = tqdm(
        range(done, recipe.steps), "Training", recipe.steps, initial=done, mininterval=1, disable=rank() > 0
    )
    for step in progress:
        random = np.random.default_rng([recipe.seed, step, rank()])
        torch.manual_seed(random.integers(2**31))
        chosen = [pools[index] for index in random.choice(len(pools), recipe.batch_size, p=shares / shares.sum())]
        with reduced_precision(device):
            batch = make_batch([pool[int(random.integers(len(pool)))] for pool in chosen], random, device)
            loss = total(supervised_losses(heads, batch))
        optimizer.zero_grad()
        loss.backward()
        average_gradients(heads)
        if not torch.nn.utils.clip_grad_norm_(heads.parameters(), MAX_GRADIENT_NORM, foreach=True).isfinite():
            raise SceneParsingError(f"Training diverged at step {step}. Check the labels, or lower learning_rate.")
        for group in optimizer.param_groups:
            group["lr"] = recipe.learning_rate * _schedule((step + 1) / (recipe.steps + 1))
        optimizer.step()
        running_loss += (loss.item() - running_loss) / min(step - done + 1, 100)
        progress.set_postfix(loss=f"{running_loss:.2f}", refresh=False)
        if rank() == 0 and (time.monotonic() - saved_at > CHECKPOINT_SECONDS or step + 1 == recipe.steps):
            save_checkpoint(checkpoint, step + 1, heads, optimizer)
            saved_at = time.monotonic()


def _schedule(progress: float) -> float:
    return min(progress / WARM_UP_SHARE, 1) * (1 + math.cos(math.pi * progress)) / 2
