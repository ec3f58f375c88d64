"""What was found, and what to do about it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Frame
from scene_parsing_ros.settings import Settings

USUAL_FOV = (40, 115)  # degrees; about what the networks were trained on
USUAL_DEPTH = (0.2, 20)
DARK = 12


@dataclass(frozen=True)
class Finding:
    """`level` is ok, note (it works, and could work better) or fix."""

    level: str
    text: str


def until_fault(findings: Iterable[Finding]) -> Iterator[Finding]:
    try:
        yield from findings
    except SceneParsingError as error:
        yield Finding("fix", str(error))


def frame_findings(frame: Frame, notes: Sequence[str], settings: Settings) -> Iterator[Finding]:
    camera = frame.camera
    fov = np.degrees(2 * np.arctan(camera.width / 2 / camera.fx))
    yield Finding("ok", f"Images are {camera.width}x{camera.height}, {fov:.0f} degrees wide, in {frame.frame_id!r}.")
    if not USUAL_FOV[0] <= fov <= USUAL_FOV[1]:
        yield Finding("note", "That field of view is outside what the networks know. Check the calibration.")
    if frame.image.mean() < DARK:
        yield Finding("note", "The image is almost black. Check the exposure and the lens cap.")
    yield from (Finding("note", note) for note in notes)
    if frame.depth is not None and frame.depth.any():
        middle = float(np.median(frame.depth[frame.depth > 0]))
        found = f"Depth covers {(frame.depth > 0).mean():.0%} of the image, with a median of {middle:.3g} m."
        usual = USUAL_DEPTH[0] < middle < USUAL_DEPTH[1]
        yield Finding("ok", found) if usual else Finding("fix", f"{found} Check depth_unit.")
    elif frame.camera_height is None:
        remedy = f"Give depth, or TF from the camera to {settings.floor_frame!r} (floor_frame)."
        yield Finding("note", f"The scale is judged from the image alone. {remedy}")
    if frame.camera_height is not None:
        yield Finding("ok", f"The camera is {frame.camera_height:.2f} m above {settings.floor_frame!r}.")
    if frame.fixed_from_camera is None:
        yield Finding("note", f"For tracks, give TF from the camera to {settings.fixed_frame!r} (fixed_frame).")
    else:
        yield Finding("ok", f"TF places the camera in {settings.fixed_frame!r}, so objects are tracked.")
