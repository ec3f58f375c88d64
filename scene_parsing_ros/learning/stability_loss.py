"""Bullet's verdicts as a training signal for the primitive branch and the layout LSTM."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from scene_parsing_ros.commonsense.knowledge import Knowledge
from scene_parsing_ros.commonsense.support import with_supports
from scene_parsing_ros.commonsense.verdicts import with_verdicts
from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Array, Cuboid, Plane
from scene_parsing_ros.learning.reinforce import reinforce_loss
from scene_parsing_ros.models.decode_planes import movable_steps
from scene_parsing_ros.models.decode_scene import decode_scene
from scene_parsing_ros.models.heads import Percept, SceneHeads
from scene_parsing_ros.physics.stability import DEFAULT_PROTOCOL, Protocol, stability_score
from scene_parsing_ros.physics.world import World

THRESHOLDS = (0.3, 0.5, 0.7)  # of the score (section 4.2); each visit to a scene draws one
CENTER_STD = (0.06, 0.06, 0.03)  # metres ahead, to the left and up
LOG_SIZE_STD = (0.03, 0.03, 0.03)
OFFSET_STD = 0.03


@dataclass(frozen=True, eq=False)
class SceneDistribution:
    """A configuration has each cuboid's centre in its view frame and log size, then the movable planes' shifts."""

    cuboids: Sequence[Cuboid]
    planes: Sequence[Plane]
    camera_from_view: Array
    movable: Sequence[str]
    mean: Tensor
    std: Tensor

    @classmethod
    def of(cls, heads: SceneHeads, percept: Percept, threshold: float, knowledge: Knowledge) -> "SceneDistribution":
        prediction = heads.complete(percept)
        primitives, layout = prediction.detections.primitives, prediction.layout
        if not all(part.isfinite().all() for part in (primitives.center, primitives.log_size.exp(), layout.offsets)):
            raise SceneParsingError("Training diverged: the networks' output is not finite. Lower the learning rate.")
        with torch.no_grad():
            scene = decode_scene(prediction, heads, percept.camera_height, threshold)
        solid = {index: cuboid for index, cuboid in scene.cuboids.items() if knowledge.is_solid(cuboid.label)}
        steps = movable_steps(prediction, percept.camera_height)
        movable, chosen = [plane.id for plane in scene.planes if plane.id in steps], list(solid)
        boxes = torch.cat([primitives.center[chosen], primitives.log_size[chosen]], 1).flatten()
        mean = torch.cat([boxes, layout.shifts[0, [steps[id_] for id_ in movable]]])
        std = mean.new_tensor([*CENTER_STD, *LOG_SIZE_STD] * len(chosen) + [OFFSET_STD] * len(movable))
        cuboids = with_supports(list(solid.values()), scene.planes, knowledge, unseen_walls=True)
        return cls(cuboids, scene.planes, primitives.camera_from_view[chosen].cpu().numpy(), movable, mean, std)

    def scene(self, configuration: Array) -> tuple[list[Cuboid], list[Plane]]:
        boxes, shifts = np.split(configuration - self.mean.detach().cpu().numpy(), [6 * len(self.cuboids)])
        cuboids = [
            replace(cuboid, center=cuboid.center + turn @ change[:3], size=cuboid.size * np.exp(change[3:]))
            for cuboid, turn, change in zip(self.cuboids, self.camera_from_view, boxes.reshape(-1, 6), strict=True)
        ]
        shift_of = dict(zip(self.movable, shifts.tolist(), strict=True))
        return cuboids, [plane.set_back(shift_of.get(plane.id, 0.0)) for plane in self.planes]


class StabilityLoss:
    """The reward is the share of stable cuboids. Chairs may be tucked in, or it would learn to pull them out."""

    def __init__(self, knowledge: Knowledge, protocol: Protocol = DEFAULT_PROTOCOL) -> None:
        self._knowledge, self._protocol, self._world = knowledge, protocol, World()

    def __call__(self, heads: SceneHeads, percepts: Sequence[Percept], random: np.random.Generator) -> Tensor:
        scenes = [SceneDistribution.of(heads, seen, random.choice(THRESHOLDS), self._knowledge) for seen in percepts]
        return torch.stack([self.of_scene(scene) for scene in scenes]).mean()

    def of_scene(self, distribution: SceneDistribution) -> Tensor:
        def reward(configuration: Array) -> float:
            cuboids, planes = distribution.scene(configuration)
            judged = with_verdicts(self._world, cuboids, planes, self._knowledge, protocol=self._protocol)
            return stability_score([cuboid.stable for cuboid in judged])

        return reinforce_loss(distribution.mean, distribution.std, reward)
