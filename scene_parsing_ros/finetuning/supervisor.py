"""Finetuning beside a running parser: start, status, cancel and rollback."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.finetuning.history import History
from scene_parsing_ros.finetuning.limits import DEFAULT_STEPS, MAX_STEPS, check_frame_count
from scene_parsing_ros.finetuning.trainer import encode_job
from scene_parsing_ros.geometry import Frame
from scene_parsing_ros.models.heads import Heads
from scene_parsing_ros.settings import Settings

TRAINER = (sys.executable, "-m", "scene_parsing_ros.finetuning.trainer")
UNCHANGED = "The weights in use are unchanged."


@dataclass(frozen=True)
class Status:
    """`state` is idle, running, accepted, rejected, failed or cancelled."""

    state: str
    message: str
    progress: float = 0.0


class Supervisor:
    """`swap` is given each set of weights that comes into use. The commands are for one thread, and return at once."""

    def __init__(self, history: History, swap: Callable[[Heads], None]) -> None:
        self._history, self._swap = history, swap
        self._process: subprocess.Popen[bytes] | None = None
        self._watcher: threading.Thread | None = None
        self._cancelled = False
        self.status = self._idle()

    def start(self, frames: Sequence[Frame], settings: Settings, steps: int = 0) -> None:
        self._check_idle()
        if steps > MAX_STEPS:
            raise SceneParsingError(f"steps is {steps}. Give at most {MAX_STEPS}.")
        check_frame_count(len(frames))
        steps, self._cancelled = steps or DEFAULT_STEPS, False
        # One thread leaves the parser a core.
        environment, pipe = os.environ | {"OMP_NUM_THREADS": "1"}, subprocess.PIPE
        self._process = subprocess.Popen(TRAINER, stdin=pipe, stdout=pipe, env=environment)
        self.status = Status(
            "running", f"Training for {steps} steps on {len(frames)} frames, as process {self._process.pid}."
        )
        self._watcher = threading.Thread(target=self._watch, args=(self._process, frames, settings, steps), daemon=True)
        self._watcher.start()

    def cancel(self) -> None:
        if self.status.state != "running":
            raise SceneParsingError("There is nothing to cancel: no run is under way.")
        self.close()

    def roll_back(self) -> None:
        self._check_idle()
        self._swap(self._history.roll_back())
        self.status = self._idle()

    def close(self) -> None:
        if self._process is not None and self._watcher is not None:
            self._cancelled = True
            self._process.kill()
            self._watcher.join()

    def _idle(self) -> Status:
        return Status("idle", f"The weights in use are {self._history.current or 'the shipped ones'}.")

    def _check_idle(self) -> None:
        if self.status.state == "running":
            raise SceneParsingError("A run is under way. Wait for it, or cancel it.")

    def _watch(self, process: subprocess.Popen[bytes], frames: Sequence[Frame], settings: Settings, steps: int) -> None:
        assert process.stdin is not None and process.stdout is not None
        said: dict[str, Any] = {}
        with suppress(BrokenPipeError), process.stdin:  # its exit status will say why
            process.stdin.write(encode_job(frames, settings, self._history.current, self._history.candidate, steps))
        with process.stdout:
            for line in process.stdout:
                with suppress(ValueError, TypeError):  # a library's own output
                    said |= json.loads(line)
                    self.status = Status("running", self.status.message, float(said.get("progress", 0)))
        self.status = self._outcome(process.wait(), said.get("state", ""), said.get("message", ""))

    def _outcome(self, exit_status: int, state: str, message: str) -> Status:
        if self._cancelled:
            return Status("cancelled", UNCHANGED, self.status.progress)
        if not state:
            state, message = "failed", f"The trainer ended with status {exit_status}. Check the log and free memory."
        if state == "accepted":
            try:
                self._swap(self._history.adopt())
                return Status(state, f"{message} {self._idle().message}", 1.0)
            except (SceneParsingError, OSError) as error:
                state, message = "failed", str(error)
        return Status(state, f"{message} {UNCHANGED}", 1.0 if state == "rejected" else self.status.progress)
