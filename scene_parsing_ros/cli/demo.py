"""`scene-parsing demo`."""

from pathlib import Path
from typing import Annotated

import typer

from scene_parsing_ros.cli.options import with_settings
from scene_parsing_ros.settings import Settings


@with_settings()
def demo(
    pictures: Annotated[Path, typer.Option(help="A folder for the pictures.")] = Path("demo_output"),
    *,
    settings: Settings,
) -> None:
    """Parse the sample frames that ship with the package. Needs no ROS."""
    from scene_parsing_ros.pipeline import SceneParser
    from scene_parsing_ros.samples import show_samples

    show_samples(SceneParser(settings).parse, pictures)
