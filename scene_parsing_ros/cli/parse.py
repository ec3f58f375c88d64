"""`scene-parsing parse`."""

import itertools
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scene_parsing_ros.cli.inputs import lazy_parser, readable_frames
from scene_parsing_ros.cli.options import Fov, Topic, with_settings
from scene_parsing_ros.geometry import Frame, Scene
from scene_parsing_ros.settings import Settings
from scene_parsing_ros.storage import check_output

if TYPE_CHECKING:
    from scene_parsing_ros.pipeline import SceneParser


@with_settings()
def parse(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="An image, folder, video, bag or Omni3D JSON.")],
    output: Annotated[Path, typer.Option(help="The scenes file to write.")] = Path("scenes.jsonl"),
    pictures: Annotated[Path | None, typer.Option(help="A folder for overlays and top-down views.")] = None,
    bag: Annotated[Path | None, typer.Option(help="A new ROS 2 bag, for what the node would publish.")] = None,
    fov: Fov = None,
    topic: Topic = None,
    *,
    settings: Settings,
) -> None:
    """Turn images into cuboids and planes."""
    from scene_parsing_ros.io.scenes import SIGNATURE, write_scenes

    check_output(output, ".jsonl", SIGNATURE)
    parser = lazy_parser(settings)
    faults: list[str] = []
    frames = readable_frames(source, settings, fov, topic, parser, faults)
    count = write_scenes(output, _scenes(frames, parser, pictures, bag))
    print(f"Wrote {count} {'scene' if count == 1 else 'scenes'} to {output}", file=sys.stderr)
    if faults:
        raise typer.Exit(1)


def _scenes(
    frames: Iterator[tuple[int, Frame]], parser: Callable[[], "SceneParser"], pictures: Path | None, bag: Path | None
) -> Iterator[Scene]:
    from scene_parsing_ros.drawing.pictures import write_pictures
    from scene_parsing_ros.messaging.bag_writing import SceneRecorder, new_bag
    from scene_parsing_ros.tracking.tracker import Tracker

    with new_bag(bag) if bag else nullcontext() as write:
        frames = itertools.chain([next(frames)], frames)  # bad input is refused before the networks load
        loaded, tracker = parser(), Tracker()
        record = write and SceneRecorder(write, loaded.settings.fixed_frame, loaded.refiner.knowledge.is_solid)
        for number, frame, scene in loaded.parse_each(frames):
            scene = tracker.update(frame, scene)
            if pictures:
                write_pictures(pictures, number, frame.image, scene)
            if record:
                record(number, frame, scene, tracker)
            yield scene
