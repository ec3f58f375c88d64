"""The runs' data, and their results on disk."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from scene_parsing_ros.experiments.plan import RUNS, Run, Size
from scene_parsing_ros.experiments.training import Arms, Data, Trainer
from scene_parsing_ros.geometry.labels import INDOOR_LABELS
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.learning.labelling import labelled
from scene_parsing_ros.storage import digest, replacing
from scene_parsing_ros.synthetic.catalogue import Split
from scene_parsing_ros.synthetic.datasets import RoomSeries, render_dataset


@dataclass(frozen=True)
class Experiments:
    """`real` are photographs to transfer to, and others with true cuboids to score on."""

    folder: Path
    size: Size
    real: tuple[Dataset, Dataset] | None
    device: torch.device

    def perform(self, runs: Sequence[Run]) -> None:
        """Those that have no result yet."""
        for run in runs:
            result = self._result(run)
            if result.exists():
                continue
            print(f"{run.study}: {run.system}, {run.fraction:.0%} labelled, seed {run.seed}", flush=True)
            checkpoints = self.folder / "checkpoints" / result.stem
            arms = Trainer(run, self.size, self._data(run), checkpoints, self.device).arms()
            with replacing(result) as scratch:
                scratch.write_text(json.dumps({**vars(run), "size": vars(self.size), "arms": arms}, indent=1))
            shutil.rmtree(checkpoints)

    def results(self) -> dict[Run, Arms]:
        return {run: json.loads(path.read_bytes())["arms"] for run in RUNS if (path := self._result(run)).exists()}

    def _result(self, run: Run) -> Path:
        real = self.real and run.study == "transfer" and [part.images for part in self.real]
        return self.folder / "results" / f"{run.study}-{digest(run, self.size, real or None)[:12]}.json"

    def _data(self, run: Run) -> Data:
        stacked = run.study == "stacked"
        rendered = self._rendered("train", self.size.stacked_frames if stacked else self.size.frames, stacked)
        if run.study != "transfer":
            return Data(rendered, self._rendered("test", self.size.test_frames, stacked))
        assert self.real is not None
        return Data(rendered, self.real[1], labelled(self.real[0], INDOOR_LABELS, self.device))

    def _rendered(self, split: Split, frames: int, stacked: bool) -> Dataset:
        folder = self.folder / f"{'stacked' if stacked else 'rooms'}-{split}"
        return Dataset(render_dataset(folder, frames, RoomSeries(split, dropped=stacked))).subset(range(frames))
