"""`scene-parsing download`."""

from pathlib import Path
from typing import Annotated

import typer


def download(
    weights: Annotated[Path | None, typer.Option(help="Trained heads, if not the shipped ones.")] = None,
) -> None:
    """Fetch and compile the backbone, after which parsing needs no network."""
    import torch

    from scene_parsing_ros.models.backbone import Backbone
    from scene_parsing_ros.models.encoders import ENCODERS
    from scene_parsing_ros.models.weights import load_heads

    name = load_heads(weights).backbone
    pretrained = ENCODERS[name].pretrained
    folder = pretrained.fetch()
    Backbone(torch.device("cpu"), name)
    print(f"{pretrained.name} is ready in {folder}")
