"""The measures of Yu et al., section 4, for a full parse: geometric classes, orientation and best spatial support."""

import cv2
import numpy as np
from skimage.measure import label as connected

from scene_parsing_ros.geometry import Array, Frame, Scene, Truth, camera_from_level
from scene_parsing_ros.geometry.depth import resample, surface_normals, zero_holes
from scene_parsing_ros.geometry.elements import REGION_LABELS, VERTICAL_LABELS
from scene_parsing_ros.geometry.labels import region_label

VOID = -1
FIRST_VERTICAL, ORIENTED = REGION_LABELS.index(VERTICAL_LABELS[0]), REGION_LABELS.index("oriented")
MAX_TURN = np.radians(30)  # within which a surface faces the right vanishing point
MIN_SEGMENT_SHARE = 0.005
NORMALS_WIDTH = 160

Sums = dict[str, tuple[float, float]]  # each figure's numerator and denominator


def region_sums(scene: Scene, frame: Frame, truth: Truth) -> Sums:
    """Orientation and support are of the vertical pixels, a mean over images, and need true depth and `up`."""
    if scene.regions is None or truth.classes is None:
        return {}
    codes = [VOID if name == "void" else REGION_LABELS.index(region_label(name)) for name in truth.class_names]
    true, indices = np.array(codes)[truth.classes], resample(scene.regions.indices, *truth.classes.shape[::-1])
    found = np.array([REGION_LABELS.index(e.label) for e in scene.elements if e.terminal != "line"])[indices]
    same = np.minimum(found, FIRST_VERTICAL) == np.minimum(true, FIRST_VERTICAL)
    sums: Sums = {"geometric_class": (100.0 * same.sum(), float((true != VOID).sum()))}
    if frame.depth is None or frame.up is None:
        return sums
    level = camera_from_level(frame.up)
    true_yaws, found_yaws = _true_yaws(frame, level), _yaws(np.array([e.direction for e in scene.elements]) @ level)
    true[(true == ORIENTED) & np.isnan(true_yaws)] = VOID
    if (vertical := true >= FIRST_VERTICAL).any():
        facing = np.cos(found_yaws[indices] - true_yaws) > np.cos(MAX_TURN)
        sums["orientation_accuracy"] = (
            100 * float(((found == true) & (facing | (true != ORIENTED)))[vertical].mean()),
            1,
        )
        if supports := best_supports(_true_segments(true, true_yaws)[vertical], indices[vertical], true.size):
            sums["best_spatial_support"] = 100 * float(np.mean(supports)), 1
    return sums


def best_supports(true: Array, found: Array, pixels: int) -> list[float]:
    """For each true segment that is large enough, its greatest IoU with a found one."""
    areas, found_areas = np.bincount(true), np.bincount(found)
    shared = {
        i: np.bincount(found[true == i], minlength=len(found_areas))
        for i in np.flatnonzero(areas > MIN_SEGMENT_SHARE * pixels)
    }
    return [float((both / (areas[i] + found_areas - both)).max()) for i, both in shared.items()]


def _yaws(normals: Array) -> Array:
    return np.asarray(np.arctan2(normals[..., 1], normals[..., 0]))


def _true_yaws(frame: Frame, level: Array) -> Array:
    """NaN where depth gives no upright surface."""
    assert frame.depth is not None
    camera = frame.camera.resized(
        NORMALS_WIDTH, max(round(NORMALS_WIDTH * frame.camera.height / frame.camera.width), 1)
    )
    depth = zero_holes(resample(frame.depth, camera.width, camera.height))
    normals = surface_normals(camera.rays() * depth[..., None]) @ level
    yaws = np.where(np.hypot(normals[..., 0], normals[..., 1]) > 0.7, _yaws(normals), np.nan)
    return resample(yaws, frame.camera.width, frame.camera.height)


def _true_segments(true: Array, yaws: Array) -> Array:
    """Connected pixels of one class that, if it is oriented, face the same quarter."""
    oriented = true == ORIENTED
    main = np.angle(np.exp(4j * yaws[oriented]).sum()) / 4
    quarters = (np.round((np.nan_to_num(yaws) - main) / (np.pi / 2)) % 4).astype(np.uint8)
    return np.asarray(
        connected(np.where(oriented, len(REGION_LABELS) + cv2.medianBlur(quarters, 9), true), background=VOID)
    )
