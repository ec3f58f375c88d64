"""Training examples, cached so that the frozen backbone sees each view once."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor
from tqdm import tqdm

from scene_parsing_ros.geometry import Pixels
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.learning.targets import Targets
from scene_parsing_ros.learning.views import view_of
from scene_parsing_ros.models.backbone import TOKENS, Backbone
from scene_parsing_ros.settings import DEFAULT_PATCHES, MAX_PATCHES, MIN_PATCHES
from scene_parsing_ros.storage import cache_folder, digest, replacing

TARGETS_VERSION = 3  # part of the cache's key
PATCH_SHARES = {MIN_PATCHES: 0.25, DEFAULT_PATCHES: 0.5, MAX_PATCHES: 0.25}  # of views, so the heads serve any number


class CachedBackbone(Backbone):
    """Keeps each image's features on disk, under a name made from its pixels."""

    def __call__(self, image: Pixels) -> Tensor:
        return _read_features(self.stored(image, self.patches)).float()

    def stored(self, image: Pixels, patches: int) -> str:
        name = digest(hashlib.sha256(image.tobytes()).digest(), image.shape, self.name, TOKENS, patches, self.precision)
        if not _features_path(name).exists():
            tokens = self.encode(image, patches).permute(0, 2, 3, 1).to("cpu", torch.bfloat16).contiguous()
            with replacing(_features_path(name)) as scratch:
                save_file({"tokens": tokens}, scratch)
        return name


def _features_path(name: str) -> Path:
    return cache_folder("features") / f"{name}.safetensors"


def _read_features(name: str) -> Tensor:
    return load_file(_features_path(name))["tokens"].permute(0, 3, 1, 2)


@dataclass(frozen=True)
class Example:
    """One view of one frame, on disk. Labels are apart from features, so that relabelling costs no backbone run."""

    path: Path

    @cached_property
    def _features_name(self) -> str:
        with safe_open(self.path, "pt") as file:
            return str(file.metadata()["features"])

    def is_cached(self) -> bool:
        return self.path.exists() and _features_path(self._features_name).exists()

    def features(self) -> Tensor:
        return _read_features(self._features_name)

    def targets(self) -> Targets:
        return Targets(**load_file(self.path))


def cache_examples(
    dataset: Dataset,
    views: int,
    backbone: CachedBackbone,
    labels: Sequence[str],
    surface_labels: Sequence[str],
    *,
    quiet: bool = False,
) -> list[Example]:
    """`views` examples for each frame. Those that an earlier run finished are kept."""
    folder, examples = cache_folder("targets"), []
    for index in tqdm(range(len(dataset)), f"Features of {dataset.info.get('name', dataset.path.name)}", disable=quiet):
        key = digest(TARGETS_VERSION, dataset.fingerprint(index), backbone.name, labels, surface_labels)
        of_frame = [Example(folder / f"{key}-{number}.safetensors") for number in range(views)]
        missing = [number for number, example in enumerate(of_frame) if not example.is_cached()]
        if missing:
            whole = dataset.frame(index), dataset.truth(index)
            for number in missing:
                random = np.random.default_rng([index, number])
                frame, truth = view_of(*whole, number, random)
                patches = int(random.choice(list(PATCH_SHARES), p=list(PATCH_SHARES.values())))
                tensors = vars(Targets.of(frame, truth, labels, surface_labels))
                with replacing(of_frame[number].path) as scratch:
                    save_file(tensors, scratch, {"features": backbone.stored(frame.image, patches)})
        examples += of_frame
    return examples
