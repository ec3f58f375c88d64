"""A frame in, a scene out. The node, the command line and evaluation all come through here."""

from dataclasses import replace

import torch

from scene_parsing_ros.commonsense.knowledge import load_knowledge
from scene_parsing_ros.commonsense.support import with_supports
from scene_parsing_ros.commonsense.verdicts import with_verdicts
from scene_parsing_ros.geometry import CONFIDENT, Frame, Scene, camera_from_level, unit
from scene_parsing_ros.geometry.scene import ScaleSource
from scene_parsing_ros.models.backbone import Backbone
from scene_parsing_ros.models.decode_cuboids import decode_cuboids
from scene_parsing_ros.models.decode_planes import decode_planes
from scene_parsing_ros.models.devices import choose_device
from scene_parsing_ros.models.heads import Prediction
from scene_parsing_ros.models.observation import Observation
from scene_parsing_ros.models.weights import load_heads
from scene_parsing_ros.physics.stability import stability_score
from scene_parsing_ros.physics.world import World
from scene_parsing_ros.settings import Settings


class SceneParser:
    """Loads the networks once. One thread at a time may call `parse`."""

    def __init__(self, settings: Settings | None = None, *, backbone: Backbone | None = None) -> None:
        self.settings = settings or Settings()
        self.device = choose_device(self.settings.device)
        self.heads = load_heads(self.settings.weights).to(self.device)
        self.knowledge = load_knowledge()
        self.backbone = backbone or Backbone(self.device)
        self._world = World()

    def parse(self, frame: Frame) -> Scene:
        frame = self._permitted(frame)
        prediction = self.predict(frame)
        up = unit(prediction.geometry.up[0].cpu().numpy())
        rotation = camera_from_level(up)
        planes = decode_planes(prediction, self.heads.layout.step_classes, rotation, frame.camera_height)
        planes = [plane.transformed(rotation) for plane in planes]
        found = decode_cuboids(prediction.detections, self.heads.labels, min(self.settings.min_score, CONFIDENT))
        confident = with_supports([c for c in found.values() if c.score >= CONFIDENT], planes, self.knowledge)
        weak = [with_supports([c], planes, self.knowledge)[0] for c in found.values() if c.score < CONFIDENT]
        confident = with_verdicts(self._world, confident, planes, self.knowledge)
        weak = with_verdicts(self._world, weak, planes, self.knowledge, alone=True)
        return Scene(
            camera=frame.camera,
            up=up,
            cuboids=tuple(cuboid for cuboid in confident + weak if cuboid.score >= self.settings.min_score),
            planes=tuple(planes),
            stability=stability_score([cuboid.stable for cuboid in confident]),
            scale_source=_scale_source(frame, prediction),
            id=frame.id,
            source=frame.source,
            stamp_ns=frame.stamp_ns,
            frame_id=frame.frame_id,
            calibration=frame.calibration,
        )

    @torch.inference_mode()
    def predict(self, frame: Frame) -> Prediction:
        """The networks' own output."""
        prediction: Prediction = self.heads(Observation.of(frame, self.backbone(frame.image)))
        return prediction

    def _permitted(self, frame: Frame) -> Frame:
        frame = frame if self.settings.depth else replace(frame, depth=None)
        return frame if self.settings.pose else replace(frame, up=None, camera_height=None)


def _scale_source(frame: Frame, prediction: Prediction) -> ScaleSource:
    if prediction.geometry.measured.any():
        return "depth"
    return "monocular" if frame.camera_height is None else "mount"
