"""The trainer's process. It reads a job from standard input, and writes its progress and outcome as lines of JSON.

Frames travel by pipe, so that a robot's pictures never reach the disk.
"""

import json
import os
import signal
import sys
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load, save

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Camera, Frame
from scene_parsing_ros.settings import Settings

NICENESS = 5


def encode_job(frames: Sequence[Frame], settings: Settings, current: Path | None, output: Path, steps: int) -> bytes:
    """`settings.weights` are the original ones."""
    job = {
        "settings": settings.model_dump(mode="json", include=set(Settings.model_fields)),
        "current": current and str(current),
        "output": str(output),
        "steps": steps,
        "frames": [(astuple(frame.camera), frame.camera_height) for frame in frames],
    }
    arrays = {
        f"{index}/{name}": np.ascontiguousarray(getattr(frame, name))
        for index, frame in enumerate(frames)
        for name in ("image", "depth", "up")
        if getattr(frame, name) is not None
    }
    return json.dumps(job).encode() + b"\n" + save(arrays)


def _run() -> dict[str, Any]:
    job, arrays = json.loads(sys.stdin.buffer.readline()), load(sys.stdin.buffer.read())
    frames = [
        Frame(arrays[f"{index}/image"], Camera(*lens), arrays.get(f"{index}/depth"), arrays.get(f"{index}/up"), height)
        for index, (lens, height) in enumerate(job["frames"])
    ]

    from scene_parsing_ros.finetuning.finetune import finetune

    current, output = job["current"] and Path(job["current"]), Path(job["output"])
    verdict = finetune(
        frames, Settings(**job["settings"]), current, output, job["steps"], lambda share: _say(progress=share)
    )
    return {"state": "accepted" if verdict.accepted else "rejected", "message": verdict.message}


def _say(**fields: Any) -> None:
    """If the node has gone, this fails and so ends the process."""
    print(json.dumps(fields), flush=True)


if __name__ == "__main__":
    os.nice(NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C in the node's terminal reaches it too
    try:
        _say(**_run())
    except (SceneParsingError, OSError) as error:
        _say(state="failed", message=str(error))
