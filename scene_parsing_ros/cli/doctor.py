"""`scene-parsing doctor`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scene_parsing_ros.cli.options import Fov, Topic, with_settings
from scene_parsing_ros.errors import first_line
from scene_parsing_ros.settings import Settings

if TYPE_CHECKING:
    from scene_parsing_ros.checkup.findings import Finding
    from scene_parsing_ros.io.calibration import Lens


@with_settings()
def doctor(
    bag: Annotated[Path | None, typer.Argument(help="A bag to check in place of the running ROS graph.")] = None,
    fov: Fov = None,
    topic: Topic = None,
    seconds: Annotated[float, typer.Option(min=0.1, help="How long to listen to the graph.")] = 4.0,
    *,
    settings: Settings,
) -> None:
    """Check the installation, and a running camera or a bag, and say what to fix."""
    from scene_parsing_ros.checkup.bag import check_bag
    from scene_parsing_ros.checkup.findings import until_fault
    from scene_parsing_ros.checkup.installation import check_installation
    from scene_parsing_ros.io.calibration_files import lens_of

    lens, levels = lens_of(settings, fov), set()
    camera = check_bag(bag, settings, lens, topic) if bag else _check_ros(settings, lens, topic, seconds)
    for title, findings in (("Installation", check_installation(settings)), ("Bag" if bag else "ROS", camera)):
        print(title)
        for finding in until_fault(findings):
            levels.add(finding.level)
            print(f"  {finding.level:4}  {finding.text}", flush=True)
    if "fix" in levels:
        raise typer.Exit(1)


def _check_ros(settings: Settings, lens: "Lens", topic: str | None, seconds: float) -> Iterator["Finding"]:
    from scene_parsing_ros.checkup.findings import Finding

    try:
        from scene_parsing_ros.ros import node  # noqa: F401 (all that the node needs)
        from scene_parsing_ros.ros.graph_check import check_graph
    except ImportError as error:
        remedy = "Source ROS 2 and this package's build, as dev/env.sh does. Files and bags work without."
        yield Finding("note", f"The node cannot run in this shell ({first_line(error)}). {remedy}")
    else:
        yield Finding("ok", "rclpy and the messages load.")
        yield from check_graph(settings, lens, topic, seconds)
