"""`scene-parsing render`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from scene_parsing_ros.errors import SceneParsingError


def render(
    folder: Annotated[Path, typer.Argument(help="Where to write dataset.json and its images.")],
    frames: Annotated[int, typer.Option(min=1)] = 300,
    split: Annotated[Literal["train", "test"], typer.Option(help="They share no room, and few meshes.")] = "train",
    seed: Annotated[int, typer.Option(min=0)] = 0,
    heights: Annotated[
        tuple[float, float] | None, typer.Option(help="The lowest and highest camera, in metres.")
    ] = None,
    dropped: Annotated[bool, typer.Option("--dropped", help="Drop the furniture and leave it as it lands.")] = False,
    streets: Annotated[bool, typer.Option("--streets", help="Streets in place of rooms.")] = False,
    bag: Annotated[bool, typer.Option("--bag", help="Walk through one room, and write a ROS 2 bag too.")] = False,
) -> None:
    """Render furnished rooms, or streets, with exact labels. Running it again continues an interrupted run."""
    if heights and not 0.05 <= heights[0] <= heights[1] <= 2.2:
        raise SceneParsingError(f"The heights are {heights}. Give the lower first, both from 0.05 to 2.2 metres.")
    if streets and (dropped or bag):
        raise SceneParsingError("Streets cannot be dropped or walked through. Leave out --dropped and --bag.")
    try:
        from scene_parsing_ros.synthetic.datasets import RoomSeries, render_dataset
        from scene_parsing_ros.synthetic.walks import render_walk
    except ModuleNotFoundError as error:
        raise SceneParsingError(f"Rendering needs {error.name}. Install the package with its `train` extra.") from error

    write = render_walk if bag else render_dataset
    print(f"Wrote {write(folder, frames, RoomSeries(split, seed, heights, dropped, streets))}")
