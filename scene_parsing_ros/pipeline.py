"""A frame in, a scene out. The node, the command line and evaluation all come through here."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

import cv2
import numpy as np
import torch

from scene_parsing_ros.commonsense.evidence import Evidence
from scene_parsing_ros.commonsense.knowledge import load_knowledge
from scene_parsing_ros.commonsense.refiner import PAPER_ITERATIONS, Refiner
from scene_parsing_ros.commonsense.vanishing import Sighting, infer_camera
from scene_parsing_ros.geometry import CONFIDENT, Array, Frame, Scene, unit
from scene_parsing_ros.geometry.segments import line_segments
from scene_parsing_ros.geometry.upright import turned_back, turned_upright
from scene_parsing_ros.models.backbone import Backbone
from scene_parsing_ros.models.decode_evidence import decode_evidence
from scene_parsing_ros.models.decode_regions import decode_regions, flattened
from scene_parsing_ros.models.decode_scene import decode_scene
from scene_parsing_ros.models.devices import choose_device, within_memory
from scene_parsing_ros.models.heads import Heads, Prediction
from scene_parsing_ros.models.observation import Observation
from scene_parsing_ros.models.weights import load_heads
from scene_parsing_ros.settings import Settings

MIN_CONTRAST = 2.0  # grey levels, as a standard deviation over a thumbnail
LINES_IN_FULL = 200
NO_SEGMENTS = np.zeros((0, 2, 2))


@dataclass(frozen=True, eq=False)
class Proposal:
    """`scene` and `evidence` are of the upright `frame`. `given_from_upright` turns them back."""

    frame: Frame
    given_from_upright: Array
    scene: Scene
    evidence: Evidence


class SceneParser:
    """Loads the networks once. `propose` and `finish` may each be on a thread of its own, but on one at a time."""

    def __init__(self, settings: Settings | None = None, *, backbone: Backbone | None = None) -> None:
        self.settings = settings or Settings()
        self.device = choose_device(self.settings.device)
        self.refiner = Refiner(load_knowledge(self.settings.commonsense))
        with within_memory():
            self.heads = load_heads(self.settings.weights).to(self.device)
            self.backbone = backbone or Backbone(
                self.device, self.heads.backbone, self.settings.effort.patches, self.settings.precision
            )

    def parse(self, frame: Frame) -> Scene:
        return self.finish(self.propose(frame))

    def parse_each(self, frames: Iterable[tuple[int, Frame]]) -> Iterator[tuple[int, Frame, Scene]]:
        """Numbered frames with their scenes. Each is refined on another thread while the networks see the next."""
        with ThreadPoolExecutor(1, "refine") as refining:
            waiting: list[tuple[int, Frame, Future[Scene]]] = []
            for number, frame in frames:
                waiting.append((number, frame, refining.submit(self.finish, self.propose(frame))))
                if len(waiting) > 1:
                    number, frame, scene = waiting.pop(0)
                    yield number, frame, scene.result()
            yield from ((number, frame, scene.result()) for number, frame, scene in waiting)

    def swap(self, heads: Heads) -> None:
        """From any thread: the next frame uses these heads, which must have the same classes."""
        self.heads = heads.to(self.device)

    def propose(self, frame: Frame) -> Proposal:
        """The networks' cuboids and planes, with no physics or prior applied."""
        settings, heads = self.settings, self.heads
        frame, given_from_upright = turned_upright(permitted(frame, settings))
        thorough = settings.full or frame.calibration == "estimated"
        lines = LINES_IN_FULL if thorough else settings.effort.lines if frame.up is None else 0
        segments = line_segments(frame.image, lines) if lines else NO_SEGMENTS
        prediction, sighting = self.predict(frame, segments)
        frame = replace(frame, camera=sighting.camera)
        # Confident cuboids always take part, so that a higher cut hides some and moves none.
        raw = decode_scene(prediction, heads, frame.camera_height, min(settings.min_score, CONFIDENT))
        measured = bool(prediction.geometry.measured.any())
        blank = _is_blank(frame) and not measured
        if blank:
            raw = replace(raw, cuboids={}, planes=(replace(raw.planes[0], label="floor", id="floor"),))
        scene = Scene(
            camera=frame.camera,
            up=raw.up,
            cuboids=tuple(raw.cuboids.values()),
            planes=raw.planes,
            scale_source="depth" if measured else "monocular" if frame.camera_height is None else "mount",
            id=frame.id,
            source=frame.source,
            stamp_ns=frame.stamp_ns,
            frame_id=frame.frame_id,
            calibration=frame.calibration,
            log_focal_std=sighting.log_focal_std,
        )
        if settings.full and not blank:
            elements, regions = decode_regions(frame, prediction.geometry, heads.surface_labels, sighting, segments)
            scene = replace(scene, elements=tuple(elements), regions=regions, families=sighting.directions)
        return Proposal(frame, given_from_upright, scene, decode_evidence(frame, prediction, raw.cuboids))

    def finish(self, proposal: Proposal) -> Scene:
        """Refine, unless that is turned off, and add Bullet's verdicts."""
        scene, evidence, settings = proposal.scene, proposal.evidence, self.settings
        if settings.refine:
            iterations = max(settings.iterations, PAPER_ITERATIONS if settings.full else 0)
            refiner = self.refiner.knowing(settings.priors)
            result = refiner.refine(scene.cuboids, scene.planes, evidence, iterations, elements=scene.elements)
        else:
            result = replace(self.refiner.judge(scene.cuboids, scene.planes, evidence), elements=scene.elements)
        scene = replace(
            scene,
            cuboids=result.cuboids,
            planes=result.planes,
            stability=result.stability,
            relations=result.relations,
            elements=result.elements,
            regions=scene.regions and flattened(scene.regions, scene.elements, result.elements, proposal.frame),
        )
        return turned_back(scene.from_score(settings.min_score).with_focal_doubt(), proposal.given_from_upright)

    @torch.inference_mode()
    def predict(self, frame: Frame, segments: Array = NO_SEGMENTS) -> tuple[Prediction, Sighting]:
        """The networks' output, for the camera as the lines show it."""
        with within_memory():
            heads, features = self.heads, self.backbone(frame.image)
            percept = heads.perceive(Observation.of(frame, features))
            up, known = unit(percept.geometry.up[0].cpu().numpy()), frame.calibration != "estimated"
            sighting = infer_camera(segments, frame.camera, up, up_known=frame.up is not None, focal_known=known)
            if sighting.camera != frame.camera:
                percept = heads.perceive(Observation.of(replace(frame, camera=sighting.camera), features))
            geometry = replace(percept.geometry, up=percept.geometry.up.new_tensor(sighting.up)[None])
            return heads.complete(replace(percept, geometry=geometry)), sighting

    def estimate_up(self, frame: Frame) -> Array:
        """From the image alone."""
        return self.predict(Frame(frame.image, frame.camera))[1].up


def permitted(frame: Frame, settings: Settings) -> Frame:
    """Without the depth or pose that the settings rule out."""
    frame = frame if settings.depth else replace(frame, depth=None)
    return frame if settings.pose else replace(frame, up=None, camera_height=None)


def _is_blank(frame: Frame) -> bool:
    """As from a covered lens. The networks were never shown one, and may see a bed in it."""
    step = max(min(frame.image.shape[:2]) // 96, 1)
    thumbnail = cv2.resize(frame.image[::step, ::step], (16, 12), interpolation=cv2.INTER_AREA)
    return bool(thumbnail.std((0, 1)).max() < MIN_CONTRAST)
