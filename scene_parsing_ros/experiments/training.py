"""One run: a supervised model, then arms with and without physics that take equally many steps from it."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from tqdm import tqdm

from scene_parsing_ros.commonsense.knowledge import load_knowledge
from scene_parsing_ros.commonsense.refiner import Refiner
from scene_parsing_ros.experiments.measuring import Figures, measure
from scene_parsing_ros.experiments.plan import FACTORED3D, PRIM_RCNN_RESNET, SEEDS, Run, Size
from scene_parsing_ros.geometry.labels import PAPER_LABELS
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.learning.examples import CachedBackbone, Example, cache_examples
from scene_parsing_ros.learning.optimiser import Schedule, optimise
from scene_parsing_ros.learning.stability_loss import StabilityLoss
from scene_parsing_ros.learning.stages import Stages
from scene_parsing_ros.learning.unlabelled import unlabelled_frames
from scene_parsing_ros.models.encoders import DEFAULT_ENCODER
from scene_parsing_ros.models.factored3d import Factored3d
from scene_parsing_ros.models.heads import Heads, SceneHeads
from scene_parsing_ros.synthetic.shots import CLASS_NAMES

SUPERVISED_RATE, STAGE_RATE, WEIGHT_DECAY = 1.5e-3, 3e-4, 0.1
Arms = dict[str, Figures]


@dataclass(frozen=True)
class Data:
    """`real` has the photographs to transfer to, of which at most the 2D boxes are read."""

    rendered: Dataset
    test: Dataset
    real: Dataset | None = None


class Trainer:
    """Every stage has a checkpoint in `folder`, so an interrupted run continues."""

    def __init__(self, run: Run, size: Size, data: Data, folder: Path, device: torch.device) -> None:
        self._run, self._size, self._data, self._folder, self._device = run, size, data, folder, device
        torch.manual_seed(run.seed)
        self._untrained = _system(run.system).to(device)
        self._backbone, knowledge = CachedBackbone(device, self._untrained.backbone), load_knowledge()
        self._stability, self._refiner = StabilityLoss(knowledge), Refiner(knowledge)
        labelled, self._rest = split(data.rendered, run.fraction, run.seed)
        self._examples = self._cached(labelled)

    def arms(self) -> Arms:
        models = self._transfer(self._data.real) if self._data.real else self._with_few_labels()
        return {arm: measure(heads, self._data.test, self._backbone, self._refiner) for arm, heads in models.items()}

    def _with_few_labels(self) -> dict[str, SceneHeads]:
        supervised, steps = self._train("supervised", self._untrained, self._size.steps, 0), self._size.stage_steps
        control = self._train("control 1", supervised, steps, 1)
        physics = self._train("P 1", supervised, steps, 1, physics=True)
        return {
            "supervised": self._train("control 2", control, steps, 2),
            "+P": self._train("P 2", physics, steps, 2, physics=True),
            "+P+FT": self._train("FT", physics, steps, 2, physics=True, unlabelled=self._rest),
        }

    def _transfer(self, real: Dataset) -> dict[str, SceneHeads]:
        supervised = self._train("supervised", self._untrained, self._size.transfer_steps, 0)
        steps, boxed = self._size.transfer_stage_steps, self._cached(real)
        return {
            "supervised": self._train("control", supervised, steps, 1),
            "+FT": self._train("FT", supervised, steps, 1, unlabelled=real),
            "+2D": self._train("2D", supervised, steps, 1, boxed=boxed),
            "+2D+FT": self._train("2D and FT", supervised, steps, 1, unlabelled=real, boxed=boxed),
        }

    def _cached(self, dataset: Dataset) -> list[Example]:
        return cache_examples(dataset, 1, self._backbone, self._untrained.labels, self._untrained.surface_labels)

    def _train(
        self,
        name: str,
        start: SceneHeads,
        steps: int,
        stage: int,
        *,
        physics: bool = False,
        unlabelled: Dataset | None = None,
        boxed: Sequence[Example] = (),
    ) -> SceneHeads:
        """Arms at the same `stage` share their seed, and so meet the same labelled batches."""
        heads = copy.deepcopy(start)
        frames = unlabelled_frames(unlabelled, heads, self._backbone) if unlabelled else ()
        objective = Stages(
            heads, self._device, [self._examples], [1], self._size.batch_size, self._stability, physics, frames, boxed
        )
        rate = STAGE_RATE if stage else SUPERVISED_RATE
        schedule = Schedule(steps, rate, WEIGHT_DECAY, seed=SEEDS * stage + self._run.seed)
        with tqdm(desc=f"  {name}", total=steps, mininterval=1) as progress:
            for done, _ in optimise(heads, objective, schedule, self._folder / f"{name}.safetensors"):
                progress.update(done - progress.n)
        return heads


def split(dataset: Dataset, fraction: float, seed: int) -> tuple[Dataset, Dataset]:
    """The labelled frames and the rest. Each seed labels other rooms."""
    first, count = seed * len(dataset) // SEEDS, max(round(fraction * len(dataset)), 1)
    order = [(first + index) % len(dataset) for index in range(len(dataset))]
    return dataset.subset(order[:count]), dataset.subset(order[count:])


def _system(name: str) -> SceneHeads:
    if name == FACTORED3D:
        return Factored3d(labels=PAPER_LABELS, surface_labels=CLASS_NAMES)
    backbone = "resnet50" if name == PRIM_RCNN_RESNET else DEFAULT_ENCODER
    return Heads(labels=PAPER_LABELS, surface_labels=CLASS_NAMES, backbone=backbone)
