"""`scene-parsing finetune`."""

from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from scene_parsing_ros.cli.inputs import lazy_parser, readable_frames
from scene_parsing_ros.cli.options import Fov, Topic, with_settings
from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.finetuning.limits import DEFAULT_STEPS, MAX_STEPS
from scene_parsing_ros.settings import Settings


@with_settings()
def finetune(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="A bag, video, folder or Omni3D JSON.")],
    output: Annotated[Path, typer.Option(help="The weights file to write, if the gate accepts them.")],
    steps: Annotated[int, typer.Option(min=1, max=MAX_STEPS)] = DEFAULT_STEPS,
    fov: Fov = None,
    topic: Topic = None,
    *,
    settings: Settings,
) -> None:
    """Learn from your own frames, with physics in place of labels."""
    if output.exists():
        raise SceneParsingError(f"{output} exists, and weights are never overwritten. Give a new name.")
    frames = readable_frames(source, settings, fov, topic, lazy_parser(settings), [])

    from scene_parsing_ros.finetuning.buffer import FrameBuffer
    from scene_parsing_ros.finetuning.finetune import finetune as run
    from scene_parsing_ros.pipeline import permitted

    buffer = FrameBuffer()
    for _, frame in frames:
        if frame.calibration == "estimated":
            raise SceneParsingError(f"{frame.source} has no calibration. Give --calibration FILE, or --fov DEGREES.")
        buffer.add(permitted(frame, settings))
    with tqdm(desc="Finetuning", total=100, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", delay=1) as bar:
        verdict = run(
            buffer.frames(), settings, settings.weights, output, steps, lambda share: bar.update(100 * share - bar.n)
        )
    if not verdict.accepted:
        raise SceneParsingError(f"{verdict.message} Nothing was written. Try more steps, or more varied frames.")
    print(f"{verdict.message}\nWrote {output}")
