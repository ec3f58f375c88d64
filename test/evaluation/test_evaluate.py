"""`scene-parsing evaluate`, in this process so that the networks load once."""

import json
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest
from typer.testing import CliRunner

from scene_parsing_ros.cli import evaluate as command
from scene_parsing_ros.cli.main import app
from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.evaluation.regions import best_supports
from scene_parsing_ros.io.calibration import Lens
from scene_parsing_ros.io.omni3d import Dataset
from scene_parsing_ros.io.recording import open_recording
from scene_parsing_ros.io.sources import read_frames
from scene_parsing_ros.messaging.bag_writing import new_bag
from scene_parsing_ros.messaging.kit import BAG_KIT
from scene_parsing_ros.messaging.messages import cuboid_array, detection_array, header_at
from scene_parsing_ros.samples import DATASET
from scene_parsing_ros.settings import Settings
from scene_parsing_ros.synthetic.datasets import RoomSeries
from scene_parsing_ros.synthetic.walks import render_walk

FRAMES = 6


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    return render_walk(tmp_path_factory.mktemp("walk"), FRAMES, RoomSeries("test", 1)).parent


@pytest.fixture
def evaluate(parser, tmp_path, monkeypatch):
    def shared(settings):
        monkeypatch.setattr(parser, "settings", settings)
        return lambda: parser

    def run(*arguments):
        CliRunner().invoke(app, ["evaluate", *map(str, arguments), "--json", "r.json"], catch_exceptions=False)
        return json.loads((tmp_path / "r.json").read_bytes())

    monkeypatch.setattr(command, "lazy_parser", shared)
    monkeypatch.setattr(command, "cache_folder", lambda name: tmp_path)
    monkeypatch.setattr(command.signal, "signal", lambda *arguments: None)
    monkeypatch.chdir(tmp_path)
    return run


def with_truth(walk, path, make, frame_id="odom", shift_ns=0):
    dataset = Dataset(walk / "dataset.json")
    with open_recording(walk / "bag") as recording, new_bag(path) as write:
        for record in recording.records(recording.types):
            write(record.topic, record.time_ns, recording.decode(record))
        for index, frame in enumerate(read_frames(walk / "bag", Lens(), Settings())):
            pose = frame.fixed_from_camera[:3, :3], frame.fixed_from_camera[:3, 3]
            cuboids = [true.cuboid.transformed(*pose) for true in dataset.objects(index) if true.valid]
            write("/truth", frame.stamp_ns, make(header_at(BAG_KIT, frame.stamp_ns + shift_ns, frame_id), cuboids))
    return path


def as_cuboids(header, cuboids):
    return cuboid_array(BAG_KIT, header, cuboids, 1, "")


def as_detections(header, cuboids):
    return detection_array(BAG_KIT, header, cuboids)


def test_a_walk_scores_the_same_as_a_bag_and_as_a_dataset(evaluate, walk, tmp_path):
    options = ("--no-depth",)
    dataset, bag = (
        evaluate(walk / "dataset.json", *options),
        evaluate(walk / "bag", "--truth", walk / "dataset.json", *options),
    )
    keys = ["mAP@0.15", "mAP@0.25", "pooled@0.1", "recall", "layout@1.25", "frames_with_truth"]
    assert [bag[key] for key in keys] == pytest.approx([dataset[key] for key in keys], abs=0.11)
    assert dataset["recall"] > 0.2
    for make in (as_cuboids, as_detections):
        topic = evaluate(with_truth(walk, tmp_path / make.__name__, make), *options)
        assert (topic["truth"], topic["recall"], topic["center_error_m"]) == (
            "/truth",
            bag["recall"],
            bag["center_error_m"],
        )


def test_without_truth_it_reports_what_needs_none_and_does_so_again(evaluate, walk):
    first, second = evaluate(walk / "bag"), evaluate(walk / "bag", "--compare", "r.json")
    assert "recall" not in first
    assert first["track_jitter_m"] < first["single_frame_jitter_m"]
    assert first["stable"] >= first["stable_raw"] and first["depth_agreement"] > 70
    changes = {name: (row["low"], row["high"]) for name, row in second["comparison"]["figures"].items()}
    assert {name for name, change in changes.items() if change != (0, 0)} == {"latency_ms"}


def test_a_comparison_tells_a_real_change(evaluate, walk):
    evaluate(walk / "dataset.json", "--no-depth", "--no-pose")
    row = evaluate(walk / "dataset.json", "--compare", "r.json")["comparison"]["figures"]["layout@1.05"]
    assert 0 < row["low"] <= row["this"] - row["other"] <= row["high"]


@pytest.mark.parametrize("fault", [{"shift_ns": 10**10}, {"frame_id": "mars"}])
def test_truth_that_matches_no_frame_is_an_error(evaluate, walk, tmp_path, fault):
    with pytest.raises(SceneParsingError, match="matches no frame"):
        evaluate(with_truth(walk, tmp_path / "bag", as_cuboids, **fault))
    assert not (tmp_path / "r.json").exists()


def test_a_bag_with_no_camera_lists_its_topics_and_the_old_results_stay(evaluate, tmp_path):
    with new_bag(tmp_path / "bag") as write:
        write("/boxes", 1, as_cuboids(header_at(BAG_KIT, 1, "odom"), []))
    (tmp_path / "r.json").write_text('{"version": "mine"')
    with pytest.raises(SceneParsingError, match="no camera images, only /boxes"):
        evaluate(tmp_path / "bag")
    assert (tmp_path / "r.json").read_text() == '{"version": "mine"'


def test_a_bag_cut_short_is_marked_partial(evaluate, walk, tmp_path):
    [whole] = walk.glob("bag/*.mcap")
    (tmp_path / "cut.mcap").write_bytes(whole.read_bytes()[: whole.stat().st_size * 2 // 3])
    with pytest.raises(SceneParsingError, match="partial"):
        evaluate("cut.mcap")
    results = json.loads((tmp_path / "r.json").read_bytes())
    assert results["partial"] and 0 < results["frames"] < FRAMES


def test_an_interrupted_run_keeps_its_frames_and_continues(evaluate, parser, walk, tmp_path, monkeypatch):
    whole, proposed, propose = evaluate(walk / "dataset.json"), [], parser.propose

    def interrupted_once(frame):
        proposed.append(frame.id)
        if len(proposed) == 4:
            raise KeyboardInterrupt
        return propose(frame)

    monkeypatch.setattr(parser, "propose", interrupted_once)
    with pytest.raises(SceneParsingError, match="interrupted"):
        evaluate(walk / "dataset.json")
    assert [json.loads((tmp_path / name).read_bytes())["frames"] for name in ("r.json", "r.partial.json")] == [
        FRAMES,
        3,
    ]
    assert evaluate(walk / "dataset.json")["mAP@0.25"] == whole["mAP@0.25"]
    assert proposed == [0, 1, 2, 3, 3, 4, 5]


@pytest.mark.parametrize(
    ("limit", "cause"),
    [("recall>=1.1", "must be >= 1.1"), ("geometric_class>=1", "not measured"), ("recal>=1", "Cannot read")],
)
def test_a_limit_that_is_not_kept_fails(evaluate, limit, cause):
    with pytest.raises(SceneParsingError, match=cause):
        evaluate(DATASET, "--require", "missing<=0", "--require", limit)


def test_the_report_is_self_contained_and_users_text_stays_text(evaluate, tmp_path):
    text, document = '<script a="1">&', json.loads(DATASET.read_bytes())
    for image in document["images"]:
        shutil.copy(DATASET.parent / image["file_path"], tmp_path / f"{text}{image['id']}.jpg")
        image |= {"file_path": f"{text}{image['id']}.jpg", "depth_path": None, "label_path": None}
    document["annotations"][0] |= {"category_name": text, "valid3D": True}
    document["annotations"][1] |= {"category_name": "bookcase", "valid3D": True}
    document["images"][3]["file_path"] = text
    (tmp_path / f"{text}.json").write_text(json.dumps(document))
    results = evaluate(f"{text}.json", "--report", "r.html", "--require", "missing<=1")
    assert {text, "bookshelf"} <= results["AP@0.25"].keys()
    tags, words, page = [], [], HTMLParser()
    page.handle_starttag, page.handle_data = lambda tag, attributes: tags.append((tag, dict(attributes))), words.append
    page.feed((tmp_path / "r.html").read_text())
    assert {"svg", "img", "table"} <= {tag for tag, _ in tags} and not {"script", "link"} & {tag for tag, _ in tags}
    assert all(attributes["src"].startswith("data:") for _, attributes in tags if "src" in attributes)
    assert text in words


def test_best_spatial_support_on_paper():
    assert best_supports(np.array([1, 1, 1, 1, 2, 2]), np.array([0, 0, 0, 1, 1, 1]), 6) == pytest.approx([3 / 4, 2 / 3])


def test_a_dataset_is_never_overwritten(evaluate, tmp_path):
    shutil.copy(DATASET, tmp_path / "r.json")
    with pytest.raises(SceneParsingError, match="is a dataset"):
        evaluate(DATASET)
