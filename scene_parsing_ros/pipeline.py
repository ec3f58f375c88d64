"""A frame in, a scene out. The node, the command line and evaluation all come through here."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import torch

from scene_parsing_ros.commonsense.evidence import MONOCULAR, WITH_DEPTH, Evidence
from scene_parsing_ros.commonsense.knowledge import load_knowledge
from scene_parsing_ros.commonsense.refiner import Refiner
from scene_parsing_ros.geometry import CONFIDENT, Array, Cuboid, Frame, Scene, unit
from scene_parsing_ros.geometry.scene import ScaleSource
from scene_parsing_ros.geometry.upright import turned_upright
from scene_parsing_ros.models.backbone import Backbone
from scene_parsing_ros.models.decode_cuboids import outermost_points
from scene_parsing_ros.models.decode_scene import decode_scene
from scene_parsing_ros.models.devices import choose_device
from scene_parsing_ros.models.heads import Heads, Prediction
from scene_parsing_ros.models.observation import Observation
from scene_parsing_ros.models.weights import load_heads
from scene_parsing_ros.settings import Settings

MIN_CONTRAST = 2.0  # grey levels, as a standard deviation over a thumbnail


class Proposal(NamedTuple):
    scene: Scene
    evidence: Evidence


class SceneParser:
    """Loads the networks once. One thread at a time may call `parse`."""

    def __init__(self, settings: Settings | None = None, *, backbone: Backbone | None = None) -> None:
        self.settings = settings or Settings()
        self.device = choose_device(self.settings.device)
        self.heads = load_heads(self.settings.weights).to(self.device)
        self.refiner = Refiner(load_knowledge(self.settings.commonsense))
        self.backbone = backbone or Backbone(self.device, self.heads.backbone, self.settings.patches)

    def parse(self, frame: Frame) -> Scene:
        return self.finish(self.propose(frame))

    def swap(self, heads: Heads) -> None:
        """From any thread: the next frame uses these heads, which must have the same classes."""
        self.heads = heads.to(self.device)

    def propose(self, frame: Frame) -> Proposal:
        """The networks' cuboids and planes, with no physics or prior applied."""
        given = permitted(frame, self.settings)
        frame, given_from_turned = turned_upright(given)
        prediction = self.predict(frame)
        # Confident cuboids always take part, so that a higher cut hides some and moves none.
        raw = decode_scene(prediction, self.heads, frame.camera_height, min(self.settings.min_score, CONFIDENT))
        if _is_blank(frame) and not prediction.geometry.measured.any():
            raw = replace(raw, cuboids={})
        scene = Scene(
            camera=given.camera,
            up=raw.up,
            cuboids=tuple(raw.cuboids.values()),
            planes=raw.planes,
            scale_source=_scale_source(frame, prediction),
            id=frame.id,
            source=frame.source,
            stamp_ns=frame.stamp_ns,
            frame_id=frame.frame_id,
            calibration=frame.calibration,
        )
        evidence = _evidence(frame, prediction, raw.cuboids)
        points = {id_: seen @ given_from_turned.T for id_, seen in evidence.points.items()}
        return Proposal(scene.turned(given_from_turned), replace(evidence, points=points))

    def finish(self, proposal: Proposal) -> Scene:
        """Refine, unless that is turned off, and add Bullet's verdicts."""
        scene, evidence = proposal
        if self.settings.refine:
            result = self.refiner.refine(scene.cuboids, scene.planes, evidence, self.settings.iterations)
        else:
            result = self.refiner.judge(scene.cuboids, scene.planes, evidence)
        cuboids = tuple(cuboid for cuboid in result.cuboids if cuboid.score >= self.settings.min_score)
        shown = {part.id for part in cuboids} | {part.id for part in result.planes}
        relations = tuple(relation for relation in result.relations if shown.issuperset(relation.ids))
        cuboids = tuple(cuboid if cuboid.support in shown else replace(cuboid, support="") for cuboid in cuboids)
        return replace(scene, cuboids=cuboids, planes=result.planes, stability=result.stability, relations=relations)

    @torch.inference_mode()
    def predict(self, frame: Frame) -> Prediction:
        """The networks' own output."""
        prediction: Prediction = self.heads(Observation.of(frame, self.backbone(frame.image)))
        return prediction

    def estimate_up(self, frame: Frame) -> Array:
        """From the image alone."""
        return unit(self.predict(Frame(frame.image, frame.camera)).geometry.up[0].cpu().numpy())


def permitted(frame: Frame, settings: Settings) -> Frame:
    """Without the depth or pose that the settings rule out."""
    frame = frame if settings.depth else replace(frame, depth=None)
    return frame if settings.pose else replace(frame, up=None, camera_height=None)


def _is_blank(frame: Frame) -> bool:
    """As from a covered lens. The networks were never shown one, and may see a bed in it."""
    step = max(min(frame.image.shape[:2]) // 96, 1)
    thumbnail = cv2.resize(frame.image[::step, ::step], (16, 12), interpolation=cv2.INTER_AREA)
    return bool(thumbnail.std((0, 1)).max() < MIN_CONTRAST)


def _scale_source(frame: Frame, prediction: Prediction) -> ScaleSource:
    if prediction.geometry.measured.any():
        return "depth"
    return "monocular" if frame.camera_height is None else "mount"


def _evidence(frame: Frame, prediction: Prediction, found: dict[int, Cuboid]) -> Evidence:
    """How far refinement may move things. What was measured stays where it is."""
    evidence = MONOCULAR
    if prediction.geometry.measured.any():
        evidence = replace(WITH_DEPTH, points=outermost_points(prediction.detections, found))
    return evidence if frame.camera_height is None else replace(evidence, log_scale=0.0, floor_level=0.0)
