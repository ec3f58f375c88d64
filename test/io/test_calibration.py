import cv2
import numpy as np
import pytest

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.io.calibration import Calibration
from scene_parsing_ros.io.calibration_files import read_calibration

K = [200, 0, 159.5, 0, 200, 119.5, 0, 0, 1]
FILE = f"""image_width: 320
image_height: 240
camera_matrix: {{rows: 3, cols: 3, data: {K}}}
distortion_model: plumb_bob
distortion_coefficients: {{rows: 1, cols: 5, data: [-0.2, 1e-3, 0, 0, 0]}}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "c.yaml").write_text(FILE, encoding, newline="\r\n")
    assert read_calibration(tmp_path / "c.yaml") == Calibration.from_ros(
        320, 240, K, [], "plumb_bob", [-0.2, 1e-3, 0, 0, 0]
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("camera_matrix", "camera_matirx", "camera_matrix"), ("plumb_bob", "other", "equidistant"), ("200", "0", "fx 0")],
)
def test_a_wrong_file_names_the_cause(tmp_path, old, new, cause):
    (tmp_path / "c.yaml").write_text(FILE.replace(old, new))
    with pytest.raises(SceneParsingError, match=cause):
        read_calibration(tmp_path / "c.yaml")


def test_another_resolution_is_rescaled_and_another_shape_refused():
    calibration = Calibration.from_ros(320, 240, np.zeros(9), np.c_[np.reshape(K, (3, 3)), np.zeros(3)].ravel(), "", [])
    assert calibration.camera_for(640, 480).matrix[0] == pytest.approx([400, 0, 319.5])
    with pytest.raises(SceneParsingError, match="aspect"):
        calibration.camera_for(640, 360)


@pytest.mark.parametrize(("model", "d"), [("plumb_bob", [-0.3, 0.1, 0, 0, 0]), ("equidistant", [0.0, 0, 0, 0])])
def test_undistortion_puts_a_point_where_a_pinhole_sees_it(model, d):
    calibration, point = Calibration.from_ros(320, 240, K, [], model, d), np.array([0.6, 0.4, 1])
    project = cv2.fisheye.projectPoints if model == "equidistant" else cv2.projectPoints
    u, v = project(point[None, None], np.zeros(3), np.zeros(3), calibration.camera.matrix, np.array(d))[0].ravel()
    image = cv2.circle(np.zeros((240, 320), np.uint8), (round(u), round(v)), 2, 255, -1)
    seen = np.argwhere(calibration.undistort(image) > 100).mean(0)[::-1]
    assert seen == pytest.approx(calibration.camera.project(point), abs=1)


@pytest.mark.parametrize(
    "name", ["ros_color.yaml", "ros_ost.yaml", "ros_stereo_right.yaml", "kalibr.yaml", "ros_rational.ini"]
)
def test_real_drivers_files(data, name):
    calibration = read_calibration(data / f"calibration/{name}")
    grey = np.full((calibration.camera.height, calibration.camera.width), 100, np.uint8)
    assert np.median(calibration.undistort(grey)) == 100
