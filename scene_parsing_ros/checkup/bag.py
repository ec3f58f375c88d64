"""Whether a bag can be parsed, and with what."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from scene_parsing_ros.checkup.findings import Finding, frame_findings
from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.io.bag_topics import camera_topics
from scene_parsing_ros.io.bags import paired_frames
from scene_parsing_ros.io.calibration import Lens
from scene_parsing_ros.io.recording import open_recording
from scene_parsing_ros.settings import Settings

IMAGES = 10  # TF often starts after the first


def check_bag(path: Path, settings: Settings, lens: Lens, topic: str | None) -> Iterator[Finding]:
    with open_recording(path) as recording:
        yield from (Finding("fix", f"Only a part can be read: {damage}.") for damage in recording.damage)
        image, roles = camera_topics(recording.types, topic)
        yield Finding(
            "ok", "Topics: " + ", ".join(f"{name} ({role})" for name, role in {image: "image", **roles}.items())
        )
        outcomes = list(itertools.islice(paired_frames(recording, topic, lens, settings), IMAGES))
    if faults := [outcome for outcome in outcomes if isinstance(outcome, SceneParsingError)]:
        yield Finding("fix", f"{len(faults)} of the first {len(outcomes)} images cannot be used. {faults[0]}")
    if usable := [outcome for outcome in outcomes if not isinstance(outcome, SceneParsingError)]:
        yield from frame_findings(*usable[-1], settings)
