"""`scene-parsing parse`."""

import sys
from collections.abc import Callable, Iterator, Sequence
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
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="An image, a folder of images or an Omni3D JSON.")],
    output: Annotated[Path, typer.Option(help="The scenes file to write.")] = Path("scenes.jsonl"),
    pictures: Annotated[Path | None, typer.Option(help="A folder for overlays and top-down views.")] = None,
    calibration: Annotated[Path | None, typer.Option(help="A ROS camera calibration YAML file.")] = None,
    fov: Annotated[float | None, typer.Option(help="The horizontal field of view, in degrees.")] = None,
    *,
    settings: Settings,
) -> None:
    """Turn images into cuboids and planes."""
    from scene_parsing_ros.io.calibration import read_calibration
    from scene_parsing_ros.io.scenes import check_replaceable, write_scenes
    from scene_parsing_ros.io.sources import Lens, frame_readers

    check_replaceable(output)
    readers = frame_readers(source, Lens(read_calibration(calibration) if calibration else None, fov), settings.depth)
    count = write_scenes(output, _scenes(_readable(readers), settings, pictures))
    print(f"Wrote {count} of {len(readers)} scenes to {output}", file=sys.stderr)
    if count < len(readers):
        raise typer.Exit(1)


def _readable(readers: Sequence[Callable[[], Frame]]) -> Iterator[tuple[int, Frame]]:
    """Report and skip bad frames. If all are bad, that is one error, and nothing is written."""
    unreported: list[SceneParsingError] = []
    any_good = False
    for number, read in enumerate(tqdm(readers, "Parsing", disable=True if len(readers) == 1 else None, leave=False)):
        try:
            frame = read()
        except SceneParsingError as error:
            unreported.append(error)
        else:
            any_good = True
            yield number, frame
        while any_good and unreported:
            tqdm.write(f"skipped: {unreported.pop(0)}", sys.stderr)
    if unreported:
        others = f" None of the other {len(unreported) - 1} frames can be used either." if unreported[1:] else ""
        raise SceneParsingError(f"{unreported[0]}{others}")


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
