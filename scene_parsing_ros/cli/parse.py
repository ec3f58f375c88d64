"""`scene-parsing parse`."""

import functools
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from tqdm import tqdm

from scene_parsing_ros.cli.options import Fov, Topic, with_settings
from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Frame, Scene
from scene_parsing_ros.settings import Settings

if TYPE_CHECKING:
    from scene_parsing_ros.pipeline import SceneParser


@with_settings
def parse(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="An image, folder, video, bag or Omni3D JSON.")],
    output: Annotated[Path, typer.Option(help="The scenes file to write.")] = Path("scenes.jsonl"),
    pictures: Annotated[Path | None, typer.Option(help="A folder for overlays and top-down views.")] = None,
    fov: Fov = None,
    topic: Topic = None,
    *,
    settings: Settings,
) -> None:
    """Turn images into cuboids and planes."""
    from scene_parsing_ros.io.calibration_files import lens_of
    from scene_parsing_ros.io.scenes import check_replaceable, write_scenes
    from scene_parsing_ros.io.sources import read_frames

    check_replaceable(output)
    parser = lazy_parser(settings)
    outcomes = read_frames(source, lens_of(settings, fov), settings, topic, lambda frame: parser().estimate_up(frame))
    faults: list[str] = []
    frames = _readable(source, outcomes, faults)
    count = write_scenes(output, _scenes(frames, parser, pictures))
    print(f"Wrote {count} {'scene' if count == 1 else 'scenes'} to {output}", file=sys.stderr)
    if faults:
        raise typer.Exit(1)


def _readable(
    source: Path, outcomes: Iterator[Frame | SceneParsingError], faults: list[str]
) -> Iterator[tuple[int, Frame]]:
    """Report bad frames, add them to `faults` and skip them. If all are bad, that is one error."""
    any_good, reported = False, 0
    for number, outcome in enumerate(tqdm(_to_the_end(outcomes), "Parsing", disable=None, leave=False, delay=1)):
        if isinstance(outcome, Frame):
            any_good = True
            yield number, outcome
        else:
            faults.append(str(outcome))
        while any_good and reported < len(faults):
            tqdm.write(f"skipped: {faults[reported]}", sys.stderr)
            reported += 1
    if not any_good:
        others = f" None of the other {len(faults) - 1} frames can be used either." if faults[1:] else ""
        raise SceneParsingError(faults[0] + others if faults else f"{source} holds no images. Give one that does.")


def _to_the_end(outcomes: Iterator[Frame | SceneParsingError]) -> Iterator[Frame | SceneParsingError]:
    """An input that breaks off keeps the frames before the break."""
    try:
        yield from outcomes
    except SceneParsingError as error:
        yield error


def lazy_parser(settings: Settings) -> Callable[[], "SceneParser"]:
    """It loads at its first use, so that bad input is refused before torch is imported."""

    @functools.cache
    def load() -> "SceneParser":
        from scene_parsing_ros.pipeline import SceneParser

        return SceneParser(settings)

    return load


def _scenes(
    frames: Iterator[tuple[int, Frame]], parser: Callable[[], "SceneParser"], pictures: Path | None
) -> Iterator[Scene]:
    from scene_parsing_ros.drawing.pictures import write_pictures
    from scene_parsing_ros.tracking.tracker import Tracker

    tracker = Tracker()
    for number, frame in frames:
        scene = tracker.update(frame, parser().parse(frame))
        if pictures:
            write_pictures(pictures, number, frame.image, scene)
        yield scene
