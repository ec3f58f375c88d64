"""`scene-parsing parse`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from scene_parsing_ros.cli.options import with_settings
from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Frame, Scene
from scene_parsing_ros.settings import Settings


@with_settings
def parse(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="An image, folder, video, bag or Omni3D JSON.")],
    output: Annotated[Path, typer.Option(help="The scenes file to write.")] = Path("scenes.jsonl"),
    pictures: Annotated[Path | None, typer.Option(help="A folder for overlays and top-down views.")] = None,
    fov: Annotated[float | None, typer.Option(help="The horizontal field of view, in degrees.")] = None,
    topic: Annotated[str | None, typer.Option(help="A bag's image topic, if it has several.")] = None,
    *,
    settings: Settings,
) -> None:
    """Turn images into cuboids and planes."""
    from scene_parsing_ros.io.calibration import Lens
    from scene_parsing_ros.io.calibration_files import read_calibration
    from scene_parsing_ros.io.scenes import check_replaceable, write_scenes
    from scene_parsing_ros.io.sources import read_frames

    check_replaceable(output)
    lens = Lens(read_calibration(settings.calibration) if settings.calibration else None, fov)
    faults: list[str] = []
    frames = _readable(source, read_frames(source, lens, settings, topic), faults)
    count = write_scenes(output, _scenes(frames, settings, pictures))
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


def _scenes(frames: Iterator[tuple[int, Frame]], settings: Settings, pictures: Path | None) -> Iterator[Scene]:
    parser = None
    for number, frame in frames:
        # Only now, so that bad input is refused before torch loads.
        from scene_parsing_ros.drawing.pictures import write_pictures
        from scene_parsing_ros.pipeline import SceneParser

        parser = parser or SceneParser(settings)
        scene = parser.parse(frame)
        if pictures:
            write_pictures(pictures, number, frame.image, scene)
        yield scene
