"""A command's INPUT as frames, with the bad ones reported."""

import functools
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Frame
from scene_parsing_ros.settings import Settings

if TYPE_CHECKING:
    from scene_parsing_ros.pipeline import SceneParser


def readable_frames(
    source: Path,
    settings: Settings,
    fov: float | None,
    topic: str | None,
    parser: Callable[[], "SceneParser"],
    faults: list[str],
) -> Iterator[tuple[int, Frame]]:
    """Each good frame with its number."""
    return _readable(source, outcomes_of(source, settings, fov, topic, parser), faults)


def outcomes_of(
    source: Path, settings: Settings, fov: float | None, topic: str | None, parser: Callable[[], "SceneParser"]
) -> Iterator[Frame | SceneParsingError]:
    """Each frame or the reason why it cannot be used, with a progress bar."""
    from scene_parsing_ros.io.calibration_files import lens_of
    from scene_parsing_ros.io.sources import read_frames

    outcomes = read_frames(source, lens_of(settings, fov), settings, topic, lambda frame: parser().estimate_up(frame))
    return iter(tqdm(outcomes, "Frames", disable=None, leave=False, delay=1))


def _readable(
    source: Path, outcomes: Iterator[Frame | SceneParsingError], faults: list[str]
) -> Iterator[tuple[int, Frame]]:
    """Report bad frames, add them to `faults` and skip them. If all are bad, that is one error."""
    any_good, reported = False, 0
    for number, outcome in enumerate(_to_the_end(outcomes)):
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
