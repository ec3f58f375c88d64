import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from scene_parsing_ros.geometry import iou
from scene_parsing_ros.geometry.labels import INDOOR_LABELS
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.learning.detr import InstanceDetector
from scene_parsing_ros.learning.labelling import fit_layout, fit_objects, labelled
from scene_parsing_ros.learning.targets import Targets
from scene_parsing_ros.learning.views import view_of


def test_fitted_cuboids_are_near_the_annotated_ones(nyu, knowledge):
    overlaps, detector = [], InstanceDetector(torch.device("cpu"))
    for index in range(0, len(nyu), 25):
        truth = nyu.truth(index)
        fitted = fit_objects(nyu.frame(index), replace(truth, objects=()), INDOOR_LABELS, knowledge, detector).objects
        overlaps += [max([0, *(iou(true.cuboid, f.cuboid) for f in fitted)]) for true in truth.objects if true.valid]
    assert np.median(overlaps) > 0.35


def test_fitted_walls_are_the_rendered_ones(rooms):
    errors = []
    for index in range(len(rooms)):
        truth = rooms.truth(index)
        for wall in fit_layout(rooms.frame(index), truth).planes:
            errors.append(min(np.abs([*(wall.normal - p.normal), wall.offset - p.offset]).max() for p in truth.planes))
    assert len(errors) > 2 * len(rooms)
    assert np.quantile(errors, 0.8) < 0.05


@pytest.mark.parametrize("number", range(4))
def test_every_view_keeps_labels_on_their_pixels_and_walls_in_order(rooms, number):
    frame, truth = view_of(rooms.frame(3), rooms.truth(3), number, np.random.default_rng(number))
    points, names = frame.camera.rays() * frame.depth[..., None], np.array(truth.class_names)[truth.classes]
    assert truth.objects
    for true in truth.objects:
        assert np.linalg.det(true.cuboid.rotation) == pytest.approx(1, abs=1e-4)
    furniture = np.isin(names, INDOOR_LABELS)
    assert np.any([true.cuboid.contains(points[furniture], 0.05) for true in truth.objects], axis=0).mean() > 0.9
    targets = Targets.of(frame, truth, INDOOR_LABELS, truth.class_names)
    columns = [
        (targets.plane_of_cell == step).nonzero()[:, 1].median() for step in range(2, 7) if targets.plane_exists[step]
    ]
    assert columns
    assert columns == sorted(columns)


def test_a_dataset_without_boxes_gets_a_model_labelled_copy(data, tmp_path):
    document = json.loads((data / "nyu/train.json").read_text())
    (tmp_path / "d.json").write_text(json.dumps(document | {"images": document["images"][:3]}))
    for folder in ("rgb", "depth", "labels"):
        (tmp_path / folder).symlink_to(data / "nyu" / folder)
    copy = labelled(Dataset(tmp_path / "d.json"), INDOOR_LABELS, torch.device("cpu"))
    assert (copy.info["labels"], copy.truth(0).fronts_known) == ("model-labelled", False)
    assert copy.objects(0)
    assert copy.truth(0).planes
