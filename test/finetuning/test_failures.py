"""Whatever goes wrong, the weights in use stay, and the status says why."""

import os
import re
import signal
import sys
import time

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from scene_parsing_ros.cli.main import app
from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.finetuning import supervisor as supervision
from scene_parsing_ros.finetuning.history import History
from scene_parsing_ros.geometry import Camera, Frame
from scene_parsing_ros.learning.optimiser import Schedule, optimise
from scene_parsing_ros.models.weights import SHIPPED, checksum_of, load_heads, save_heads
from scene_parsing_ros.samples import DATASET
from scene_parsing_ros.settings import Settings

FRAMES = [Frame(np.zeros((48, 64, 3), np.uint8), Camera.from_fov(64, 48, 60))] * 40


@pytest.fixture
def supervisor(tmp_path):
    swaps = []
    supervisor = supervision.Supervisor(History(tmp_path, None), swaps.append)
    yield supervisor
    supervisor.close()
    assert not swaps
    assert History(tmp_path, None).current is None


def outcome(supervisor):
    deadline = time.monotonic() + 120
    while supervisor.status.state == "running" and time.monotonic() < deadline:
        time.sleep(0.05)
    return f"{supervisor.status.state}: {supervisor.status.message}"


def test_what_cannot_be_done_is_refused_at_once(supervisor):
    for command, words in (
        (lambda: supervisor.start(FRAMES[:5], Settings()), "5 different views"),
        (lambda: supervisor.start(FRAMES, Settings(), 10**9), "at most"),
        (supervisor.cancel, "nothing to cancel"),
        (supervisor.roll_back, "nothing to roll back"),
    ):
        with pytest.raises(SceneParsingError, match=words):
            command()
    supervisor.start(FRAMES, Settings())
    for command in (lambda: supervisor.start(FRAMES, Settings()), supervisor.roll_back):
        with pytest.raises(SceneParsingError, match="under way"):
            command()
    supervisor.cancel()
    assert supervisor.status.state == "cancelled"


def test_a_killed_trainer(supervisor):
    supervisor.start(FRAMES, Settings())
    os.kill(int(re.search(r"process (\d+)", supervisor.status.message)[1]), signal.SIGKILL)
    assert outcome(supervisor).startswith("failed: The trainer ended with status -9")


def test_a_disk_that_takes_no_more(supervisor, monkeypatch):
    limited = "import resource, runpy; resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6)); "
    limited += f"runpy.run_module({supervision.TRAINER[-1]!r}, run_name='__main__')"
    monkeypatch.setattr(supervision, "TRAINER", (sys.executable, "-c", limited))
    supervisor.start(FRAMES, Settings())
    assert outcome(supervisor).startswith("failed: Cannot write the weights")


def test_a_loss_that_is_not_finite_changes_no_weight():
    model = torch.nn.Linear(2, 1)
    before = model.weight.clone()
    with pytest.raises(SceneParsingError, match="diverged"):
        list(optimise(model, lambda step, random: model.weight.sum() * torch.nan, Schedule(3, 0.1)))
    assert torch.equal(model.weight, before)


def test_versions_are_rolled_back_in_turn_and_none_is_lost(tmp_path):
    history, heads, checksums = History(tmp_path, None), load_heads(), [checksum_of(load_heads())]
    for value in (1, 2):
        heads.layout.setback.weight.data.fill_(value)
        save_heads(heads, history.candidate)
        checksums.append(checksum_of(history.adopt()))
    history.candidate.write_bytes(b"half a file")
    with pytest.raises(SceneParsingError, match="Cannot use the weights"):
        history.adopt()
    assert checksum_of(load_heads(History(tmp_path, None).current)) == checksums[2]
    assert [checksum_of(history.roll_back()) for _ in range(2)] == [checksums[1], checksums[0]]
    assert (history.current, len(list(history.folder.glob("rolled-back-*")))) == (None, 2)


@pytest.mark.parametrize(
    ("output", "words"), [(SHIPPED, "never overwritten"), ("new.safetensors", "4 different views")]
)
def test_the_command_names_the_cause(tmp_path, output, words):
    result = CliRunner().invoke(app, ["finetune", str(DATASET), "--output", str(tmp_path / output)])
    assert words in str(result.exception)
    assert not list(tmp_path.iterdir())
