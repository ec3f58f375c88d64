"""Whether this installation can parse."""

import platform
import time
from collections.abc import Iterator

from scene_parsing_ros.checkup.findings import Finding
from scene_parsing_ros.errors import SceneParsingError, first_line
from scene_parsing_ros.settings import Settings


def check_installation(settings: Settings) -> Iterator[Finding]:
    try:
        import torch

        from scene_parsing_ros.pipeline import SceneParser
        from scene_parsing_ros.samples import sample_frames

        yield Finding("ok", f"Python {platform.python_version()} and torch {torch.__version__} load.")
        parser, frames = SceneParser(settings), sample_frames()
    except ImportError as error:
        raise SceneParsingError(f"A library does not load ({first_line(error)}). Install the package again.") from error
    parser.parse(frames[0])
    start = time.monotonic()
    count = sum(len(parser.parse(frame).cuboids) for frame in frames)
    milliseconds = 1000 * (time.monotonic() - start) / len(frames)
    found = f"The sample frames give {count} cuboids, in {milliseconds:.0f} ms a frame on {parser.device}."
    yield Finding("ok", found) if count else Finding("fix", f"{found} Check the weights and min_score.")
