"""One finetuning run, for the command line and the service alike."""

import copy
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch

from scene_parsing_ros.commonsense.evidence import MONOCULAR
from scene_parsing_ros.commonsense.knowledge import load_knowledge
from scene_parsing_ros.commonsense.refiner import Refiner
from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.evaluation.detection import Comparison, score_detections
from scene_parsing_ros.finetuning.gate import Trial, Verdict, judge
from scene_parsing_ros.finetuning.limits import DEFAULT_STEPS, check_frame_count
from scene_parsing_ros.geometry import CONFIDENT, Frame, Scene
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.learning.examples import CachedBackbone, cache_examples
from scene_parsing_ros.learning.optimiser import Schedule, optimise
from scene_parsing_ros.learning.stability_loss import StabilityLoss
from scene_parsing_ros.learning.stages import Stages
from scene_parsing_ros.models.decode_scene import decode_scene
from scene_parsing_ros.models.devices import choose_device
from scene_parsing_ros.models.heads import Heads, Percept
from scene_parsing_ros.models.observation import Observation
from scene_parsing_ros.models.weights import check_writable, load_heads, save_heads
from scene_parsing_ros.samples import EXAM, PRACTICE
from scene_parsing_ros.settings import Settings

LEARNING_RATE = 1e-4
LABELLED_BATCH = 4
BLOCKS = 16  # of neighbouring frames, which are too alike to be split between training and the gate
KEPT_BACK_EVERY = 4
MIN_CUBOIDS = 10
MIN_SCORE = 0.05
LOOKING_SHARE, JUDGING_SHARE = 0.12, 0.03  # of the run's time

Seen = Sequence[tuple[Frame, Percept]]


def finetune(
    frames: Sequence[Frame],
    settings: Settings,
    weights: Path | None,
    output: Path,
    steps: int = DEFAULT_STEPS,
    report: Callable[[float], object] = lambda share: None,
) -> Verdict:
    """Train the primitive branch and layout LSTM of `weights`, and write `output` if the gate accepts the result.

    `weights` are `settings.weights`, or were finetuned from them. `frames` are as a `FrameBuffer` gives them.
    """
    check_frame_count(len(frames))
    device, knowledge = choose_device(settings.device), load_knowledge(settings.commonsense)
    original, current = load_heads(settings.weights).to(device), load_heads(weights).to(device)
    check_writable(output)
    backbone = CachedBackbone(device, current.backbone, settings.effort.patches, settings.precision)
    exam, seen = Dataset(EXAM), []
    for frame in [*frames, *(exam.frame(index, with_depth=False) for index in range(len(exam)))]:
        features = backbone.encode(frame.image, backbone.patches)  # users' frames stay off the disk
        seen.append((frame, current.perceive(Observation.of(frame, features.to(device)))))
        report(LOOKING_SHARE * len(seen) / (len(frames) + len(exam)))
    blocks = np.arange(len(frames)) * BLOCKS // len(frames)
    kept_back = [seen[index] for index in np.flatnonzero(blocks % KEPT_BACK_EVERY == 1)]
    learnt_from = [seen[index][1] for index in np.flatnonzero(blocks % KEPT_BACK_EVERY != 1)]
    trial = partial(_trial, kept_back=kept_back, exam=exam, seen=seen[len(frames) :], refiner=Refiner(knowledge))
    first, before = trial(original), trial(current)
    if before.count < MIN_CUBOIDS:
        raise SceneParsingError(
            f"The kept-back frames hold only {before.count} pieces of furniture, and the gate needs {MIN_CUBOIDS}. "
            "Show the camera more of the room."
        )

    candidate = copy.deepcopy(current).requires_grad_(False)
    learning = torch.nn.ModuleList([candidate.prim_rcnn.branch, candidate.layout]).requires_grad_(True)
    labelled = cache_examples(Dataset(PRACTICE), 2, backbone, candidate.labels, candidate.surface_labels, quiet=True)
    unlabelled = [partial(_same, percept) for percept in learnt_from if len(percept.regions.classes)]
    stages = Stages(candidate, device, [labelled], [1], LABELLED_BATCH, StabilityLoss(knowledge), False, unlabelled)
    for done, _ in optimise(learning, stages, Schedule(steps, LEARNING_RATE)):
        report(LOOKING_SHARE + (1 - LOOKING_SHARE - JUDGING_SHARE) * done / steps)
    candidate = candidate.half().float().eval()  # the gate judges the weights as they will be stored
    verdict = judge(first, before, trial(candidate))
    if verdict.accepted:
        save_heads(candidate, output)
    report(1.0)
    return verdict


def _same(percept: Percept) -> Percept:
    return percept


@torch.no_grad()
def _trial(heads: Heads, kept_back: Seen, exam: Dataset, seen: Seen, refiner: Refiner) -> Trial:
    def raw_scene(frame: Frame, percept: Percept, min_score: float) -> Scene:
        raw = decode_scene(heads.complete(percept), heads, percept.camera_height, min_score)
        return Scene(frame.camera, raw.up, tuple(raw.cuboids.values()), raw.planes)

    scenes = []
    for scene in (raw_scene(*pair, CONFIDENT) for pair in kept_back):
        solid = [cuboid for cuboid in scene.cuboids if refiner.knowledge.is_solid(cuboid.label)]
        scenes.append(Scene(scene.camera, scene.up, refiner.judge(solid, scene.planes, MONOCULAR).cuboids, ()))
    scores = score_detections([Comparison(raw_scene(*pair, MIN_SCORE), exam.objects(i)) for i, pair in enumerate(seen)])
    return Trial(scenes, float(np.mean([scores.mean_average_precision(at) for at in scores.average_precision])))
