import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from builders import box

from scene_parsing_ros.evaluation.detection import Comparison, Matches, pooled_average_precision, score_detections
from scene_parsing_ros.evaluation.layout import depth_ratios, layout_score, wall_errors
from scene_parsing_ros.geometry import Camera, Plane, Scene, TrueObject
from scene_parsing_ros.geometry.labels import PAPER_LABELS
from scene_parsing_ros.io.scenes import write_scenes


def compare(cuboids, objects):
    return Comparison(Scene(Camera.from_fov(64, 48, 60), np.zeros(3), tuple(cuboids), ()), objects)


def test_average_precision_on_paper():
    matches = Matches(np.array([0.9, 0.8, 0.7]), np.array([True, False, True]), total=4)
    assert matches.average_precision() == pytest.approx(100 * (1 + 2 / 3) / 4)


def test_an_object_is_found_once_and_unscored_ones_cost_nothing():
    objects = [TrueObject(box("bed"), np.zeros(4)), TrueObject(box("bed", x=5), np.zeros(4), valid=False)]
    guesses = [box("bed", x=0.1, score=0.7), box("bed", x=0.2, score=0.9), box("bed", x=5), box("sofa")]
    matches = compare(guesses, objects).match({"bed"}, 0.25)
    assert (matches.scores.tolist(), matches.hits.tolist(), matches.total) == ([0.9, 0.7], [True, False], 1)


def test_no_truth_is_an_error_not_a_zero():
    with pytest.raises(ValueError, match="no true object"):
        score_detections([compare([box()], [])])


def test_a_wall_is_compared_with_the_nearest_of_the_true_walls_that_face_its_way():
    x, y = np.eye(3)[:2]
    true = [Plane("wall", y, 2.5), Plane("wall", x, 6), Plane("wall", x, 2), Plane("floor", x, 2.5)]
    assert wall_errors([Plane("wall", x, 2.5), Plane("floor", y, 1)], true) == [(0, 0.25)]


def test_accuracy_on_real_rooms_by_our_scores_and_the_reference_scorer(parser, nyu, data, tmp_path, monkeypatch):
    monkeypatch.setattr(parser, "settings", parser.settings.model_copy(update={"min_score": 0.05}))
    nyu, scenes, comparisons, ratios = nyu.subset(range(0, len(nyu), 3)), [], [], []
    for index in range(len(nyu)):
        frame, truth = nyu.frame(index), nyu.truth(index)
        scenes.append(parser.parse(replace(frame, depth=None, up=None, camera_height=None)))
        comparisons.append(Comparison(scenes[-1], truth.objects))
        ratios.append(depth_ratios(scenes[-1].planes, frame, truth))
    scores = score_detections(comparisons)
    ours = {f"mAP@{at}": scores.mean_average_precision(at) for at in (0.15, 0.25, 0.5)}
    ours |= {f"layout@{within}": layout_score(ratios, within) for within in (1.25, 1.05)}
    ours["pooled@0.1"] = pooled_average_precision(comparisons, PAPER_LABELS, 0.1)
    assert ours["mAP@0.25"] >= 34
    assert ours["layout@1.25"] >= 75

    scorer = data.parent / "tools/score.py"
    if not scorer.exists():
        pytest.skip(f"no reference scorer at {scorer}")
    write_scenes(tmp_path / "scenes.jsonl", scenes)
    files = ("depth_path", "label_path")
    images = [image | {key: str(nyu.path.parent / image[key]) for key in files} for image in nyu.images]
    whole, ids = json.loads(nyu.path.read_bytes()), {image["id"] for image in images}
    annotations = [annotation for annotation in whole["annotations"] if annotation["image_id"] in ids]
    (tmp_path / "part.json").write_text(json.dumps(whole | {"images": images, "annotations": annotations}))
    reference = json.loads(subprocess.check_output([sys.executable, scorer, "part.json", "scenes.jsonl"], cwd=tmp_path))
    assert ours == pytest.approx({key: reference[key] for key in ours}, abs=0.15)
    assert (scores.precision, scores.recall) == pytest.approx((reference["precision"], reference["recall"]), abs=0.002)
