"""Model-made labels for frames with pixel classes but no boxes: cuboids and planes, or without depth 2D boxes."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from tqdm import tqdm

from scene_parsing_ros.commonsense.knowledge import Knowledge, load_knowledge
from scene_parsing_ros.geometry import Cuboid, Frame, Mask, TrueObject, Truth
from scene_parsing_ros.geometry.camera import usual_camera
from scene_parsing_ros.io.omni3d import PATH_FIELDS, Dataset, write_dataset
from scene_parsing_ros.io.scenes import plane_record
from scene_parsing_ros.learning.cloud import LabelledCloud
from scene_parsing_ros.learning.cuboid_fitting import fit_cuboid
from scene_parsing_ros.learning.detr import COCO_IDS, InstanceDetector
from scene_parsing_ros.learning.instances import MIN_PIXELS, find_instances, is_armchair
from scene_parsing_ros.learning.plane_fitting import fit_planes
from scene_parsing_ros.learning.relabelling import Relabeller
from scene_parsing_ros.learning.targets import DONT_CARE
from scene_parsing_ros.storage import cache_folder, digest

MIN_DETECTION_SCORE = 0.6
MIN_IMAGE_SHARE = 0.003  # a smaller glimpse says too little about its object, and is marked as not valid
SURE, POSSIBLE = 0.85, 0.4  # of DETR's scores; a box between them is neither required nor wrong
MIN_BOX_HEIGHT = 0.045  # of the image's
LABELLER_VERSION = 2  # part of the cache's key


def labelled(
    dataset: Dataset, labels: Collection[str], device: torch.device, relabel: Relabeller | None = None
) -> Dataset:
    """`dataset` itself if it has boxes; otherwise a cached copy with fitted cuboids and planes."""
    if dataset.boxes_annotated:
        return dataset
    knowledge, detector = load_knowledge(), InstanceDetector(device)

    if not any(record.get("depth_path") for record in dataset.images):
        outline = partial(outline_objects, labels=labels, detector=detector)
        return _cached_copy(dataset, outline, "Labelling", sorted(COCO_IDS.keys() & set(labels)))

    def fit(frame: Frame, truth: Truth) -> Truth:
        return fit_layout(frame, fit_objects(frame, truth, labels, knowledge, relabel or detector))

    fitted = _cached_copy(dataset, fit, "Labelling", labels, knowledge.sizes, relabel and relabel.checksum)
    return _cached_copy(fitted, relabel, "Relabelling", relabel.checksum) if relabel else fitted


def _cached_copy(dataset: Dataset, label: Callable[[Frame, Truth], Truth], doing: str, *inputs: object) -> Dataset:
    """With what `label` makes of each frame. `inputs` are all that it depends on."""
    fingerprints = [dataset.fingerprint(index) for index in range(len(dataset))]
    path = cache_folder("labels") / f"{digest(LABELLER_VERSION, dataset.path.resolve(), fingerprints, inputs)}.json"
    if not path.exists():
        images, objects, cuboids_known = [], [], True
        for index, record in enumerate(tqdm(dataset.images, f"{doing} {dataset.info.get('name', dataset.path.name)}")):
            frame = dataset.frame(index, lens=None if record.get("K") else usual_camera)  # no geometry is learnt
            truth = label(frame, dataset.truth(index))
            paths = {key: str((dataset.path.parent / record[key]).resolve()) for key in PATH_FIELDS if record.get(key)}
            planes = {} if truth.planes is None else {"planes": [plane_record(plane) for plane in truth.planes]}
            images.append(record | paths | planes | {"K": frame.camera.matrix.tolist()})
            cuboids_known &= truth.cuboids_known
            objects.append(truth.objects)
        info = dataset.info | {"boxes_annotated": True, "fronts_known": False, "labels": "model-labelled"}
        write_dataset(path, info | {"cuboids_known": cuboids_known}, images, objects)
    return Dataset(path)


def outline_objects(frame: Frame, truth: Truth, labels: Collection[str], detector: InstanceDetector) -> Truth:
    """`truth` with DETR's 2D boxes. Lorries are so like cars and buses that they do not count as background."""
    objects = []
    for label in sorted(COCO_IDS.keys() & {*labels, "truck"}):
        sure = len(detector.boxes(frame, label, SURE)) * (label in labels)
        placeholder = Cuboid(label if label in labels else DONT_CARE, np.zeros(3), np.ones(3), np.eye(3))
        for rank, box in enumerate(detector.boxes(frame, label, POSSIBLE).astype(float)):
            large = box[3] - box[1] > MIN_BOX_HEIGHT * frame.camera.height
            objects.append(TrueObject(placeholder, box, bool(rank < sure and large)))
    return replace(truth, objects=tuple(objects), cuboids_known=False)


def fit_objects(
    frame: Frame, truth: Truth, labels: Collection[str], knowledge: Knowledge, detector: InstanceDetector | Relabeller
) -> Truth:
    """`truth` with an object for each instance of those `labels` that have pixels and a size prior."""
    cloud = LabelledCloud.of(frame, truth)
    zoom = cloud.camera.width / frame.camera.width
    room_yaw, _ = cloud.main_direction(np.ones_like(cloud.reliable))
    objects = []
    for label in labels:
        if label not in knowledge.sizes:
            continue
        splittable = label in COCO_IDS and cloud.showing([label]).sum() > MIN_PIXELS
        boxes = detector.boxes(frame, label, MIN_DETECTION_SCORE) * zoom if splittable else np.zeros((0, 4))
        for pixels in find_instances(cloud, label, boxes):
            name = "chair" if label == "sofa" and "chair" in labels and is_armchair(cloud, pixels) else label
            cuboid = fit_cuboid(cloud, pixels, name, knowledge.sizes[name], room_yaw)
            valid = bool(pixels.mean() >= MIN_IMAGE_SHARE)
            objects.append(TrueObject(cuboid.transformed(cloud.camera_from_level), _bounds(pixels) / zoom, valid))
    return replace(truth, objects=tuple(objects), fronts_known=False)


def fit_layout(frame: Frame, truth: Truth) -> Truth:
    """`truth` with its planes."""
    cloud = LabelledCloud.of(frame, truth)
    return replace(truth, planes=tuple(plane.transformed(cloud.camera_from_level) for plane in fit_planes(cloud)))


def _bounds(pixels: Mask) -> np.ndarray:
    rows, columns = np.nonzero(pixels)
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1], float)
