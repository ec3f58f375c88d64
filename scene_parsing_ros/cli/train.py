"""`scene-parsing train`."""

from pathlib import Path
from typing import Annotated

import typer

from scene_parsing_ros.settings import Device


def train(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="An Omni3D JSON, or a YAML recipe.")],
    output: Annotated[Path, typer.Option(help="The weights file to write.")] = Path("heads.safetensors"),
    steps: Annotated[int | None, typer.Option(min=1, help="In place of the recipe's.")] = None,
    device: Device = "auto",
) -> None:
    """Train the heads. Running it again continues an interrupted run."""
    from scene_parsing_ros.learning.recipe import read_recipe

    recipe = read_recipe(source)
    recipe = recipe.model_copy(update={"steps": steps or recipe.steps})

    from scene_parsing_ros.learning.training import train_and_save

    train_and_save(recipe, output, device)
