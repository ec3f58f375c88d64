"""What to train on, and for how long."""

import os
from pathlib import Path
from typing import Literal

from pydantic import Field

from scene_parsing_ros.geometry.labels import LABELS
from scene_parsing_ros.typed_yaml import Strict, read_yaml, validated

VIEWS_OF_A_LONE_DATASET = 6


class Source(Strict):
    """An Omni3D dataset, how many views of each frame to cache, and its weight in each batch."""

    path: Path
    views: int = Field(default=2, ge=1, le=64)
    share: float = Field(default=1.0, gt=0)


class Recipe(Strict):
    datasets: tuple[Source, ...] = Field(min_length=1)
    calibration: Path | None = None
    labels: tuple[str, ...] = Field(default=LABELS, min_length=1)
    backbone: Literal["dinov2-small", "resnet50"] = "dinov2-small"
    initial_weights: Path | None = None
    relabel_with: Path | None = None
    physics: bool = False
    unlabelled: tuple[Path, ...] = ()
    steps: int = Field(default=3000, ge=1)
    batch_size: int = Field(default=8, ge=1)
    learning_rate: float = Field(default=1.5e-3, gt=0)
    weight_decay: float = Field(default=0.1, ge=0)
    seed: int = Field(default=0, ge=0)


def read_recipe(path: Path) -> Recipe:
    """A YAML recipe, whose paths are relative to itself, or the default recipe for one Omni3D JSON."""
    if path.suffix.lower() == ".json":
        return Recipe(datasets=(Source(path=path, views=VIEWS_OF_A_LONE_DATASET),))
    recipe = validated(Recipe, read_yaml(path), path)

    def located(relative: Path | None) -> Path | None:
        return relative and path.parent / Path(os.path.expandvars(relative)).expanduser()

    return recipe.model_copy(
        update={
            "datasets": tuple(source.model_copy(update={"path": located(source.path)}) for source in recipe.datasets),
            "unlabelled": tuple(map(located, recipe.unlabelled)),
            "calibration": located(recipe.calibration),
            "relabel_with": located(recipe.relabel_with),
            "initial_weights": located(recipe.initial_weights),
        }
    )
