"""A dataset's frames as a camera alone would give them."""

from collections.abc import Callable
from functools import partial

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Frame
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.learning.targets import regions_of, scored_objects
from scene_parsing_ros.models.backbone import Backbone
from scene_parsing_ros.models.heads import Percept, SceneHeads
from scene_parsing_ros.models.observation import Observation


def unlabelled_frames(dataset: Dataset, heads: SceneHeads, backbone: Backbone) -> list[Callable[[], Percept]]:
    """For each frame, what the heads make of it when called. Its 3D labels, depth and pose are not used."""

    def perceive(index: int) -> Percept:
        frame, device = dataset.frame(index, with_depth=False), next(heads.parameters()).device
        observation = Observation.of(Frame(frame.image, frame.camera), backbone(frame.image).to(device))
        if not heads.needs_boxes:
            return heads.perceive(observation)
        objects = scored_objects(dataset.objects(index), heads.labels)
        return heads.perceive(observation, regions_of(objects, frame.camera, heads.labels, device))

    if not len(dataset):
        raise SceneParsingError(f"{dataset.path} has no images. Give a dataset that has some.")
    return [partial(perceive, index) for index in range(len(dataset))]
