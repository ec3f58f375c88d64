import numpy as np
from messages import image, info, write_bag

from scene_parsing_ros.checkup.bag import check_bag
from scene_parsing_ros.checkup.findings import until_fault
from scene_parsing_ros.geometry import Camera
from scene_parsing_ros.io.calibration import Lens
from scene_parsing_ros.settings import Settings


def report(path, **settings):
    findings = list(until_fault(check_bag(path, Settings(**settings), Lens(), None)))
    return {
        level: " ".join(found.text for found in findings if found.level == level) for level in ("ok", "note", "fix")
    }


def test_a_good_bag_needs_no_fix(data):
    found = report(data / "bags/living_room")
    assert (found["fix"], found["note"]) == ("", "")
    assert "/camera/depth/compressedDepth (depth)" in found["ok"]


def test_each_fault_comes_with_its_remedy(data, tmp_path):
    assert "depth_unit" in report(data / "bags/living_room", depth_unit=1)["fix"]
    assert "'map' (fixed_frame)" in report(data / "bags/living_room", fixed_frame="map")["note"]
    assert "--fov" in report(data / "bags/tiny_db3")["fix"]
    assert "no bag" in report(tmp_path / "absent")["fix"]
    dark = [
        (1, "/c/camera_info", info(Camera.from_fov(64, 48, 20))),
        (1, "/c/image", image(np.zeros((48, 64, 3), np.uint8))),
    ]
    notes = report(write_bag(tmp_path / "a", dark))["note"]
    assert all(words in notes for words in ("black", "field of view", "image alone"))
