"""A frame's labels as the tensors that the losses need."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from scene_parsing_ros.geometry import Array, Camera, Frame, Plane, TrueObject, Truth
from scene_parsing_ros.geometry.depth import resample, surface_normals, zero_holes
from scene_parsing_ros.geometry.labels import FLOOR_LABELS, WALL_LABELS
from scene_parsing_ros.models.detector import Regions
from scene_parsing_ros.models.layout import FIRST_WALL, MAX_WALLS, STEP_KINDS
from scene_parsing_ros.models.observation import cell_camera
from scene_parsing_ros.models.region_points import CELL_SIDE

UNKNOWN = -1
MIN_PLANE_SHARE = 0.006  # of the image; a wall or ceiling with fewer cells is out of view
NORMAL_OVERSAMPLING = 3
DONT_CARE = "dontcare"  # Omni3D's category for what may or may not be an object


@dataclass(frozen=True)
class Targets:
    """One frame's. Unknown depths, normals, ups and heights are zero; unknown classes are `UNKNOWN`."""

    rays: Tensor  # (H, W, 3)
    depth: Tensor  # (H, W)
    normals: Tensor  # (H, W, 3)
    surface_classes: Tensor  # (H, W)
    up: Tensor  # (3,)
    camera_height: Tensor  # ()
    boxes: Tensor  # (N, 4)
    ignored_boxes: Tensor  # (M, 4)
    classes: Tensor  # (N,)
    centers: Tensor  # (N, 3)
    sizes: Tensor  # (N, 3)
    rotations: Tensor  # (N, 3, 3)
    fronts_known: Tensor  # ()
    cuboids_known: Tensor  # ()
    plane_exists: Tensor  # (steps,): 1, 0 or `UNKNOWN`
    plane_normals: Tensor  # (steps, 3)
    plane_offsets: Tensor  # (steps,)
    plane_of_cell: Tensor  # (H, W): a step, or `UNKNOWN` for none

    @classmethod
    def of(cls, frame: Frame, truth: Truth, labels: Sequence[str], surface_labels: Sequence[str]) -> "Targets":
        camera = cell_camera(frame.camera)
        depth, normals = _depth_and_normals(frame)
        names = np.full(depth.shape, "")
        if truth.classes is not None:
            names = np.array(truth.class_names)[resample(truth.classes, camera.width, camera.height)]
        surface_classes = np.full(depth.shape, UNKNOWN)
        for index, label in enumerate(surface_labels):
            surface_classes[names == label] = index

        known = [true for true in truth.objects if true.cuboid.label in (*labels, DONT_CARE)]
        objects = scored_objects(truth.objects, labels)
        arrays = {
            "rays": camera.rays(),
            "depth": depth,
            "normals": normals,
            "surface_classes": surface_classes,
            "up": np.zeros(3) if frame.up is None else frame.up,
            "camera_height": frame.camera_height or 0.0,
            "boxes": _boxes(objects, frame.camera),
            "ignored_boxes": _boxes([true for true in known if true not in objects], frame.camera),
            "classes": np.array([labels.index(true.cuboid.label) for true in objects], int),
            "centers": np.reshape([true.cuboid.center for true in objects], (-1, 3)),
            "sizes": np.reshape([true.cuboid.size for true in objects], (-1, 3)),
            "rotations": np.reshape([true.cuboid.rotation for true in objects], (-1, 3, 3)),
            "fronts_known": truth.fronts_known,
            "cuboids_known": truth.cuboids_known,
            **_layout(frame, truth.planes, camera.rays() * depth[..., None], normals, names),
        }
        tensors = {
            name: torch.tensor(np.ascontiguousarray(array).reshape(np.shape(array))) for name, array in arrays.items()
        }
        return cls(
            **{name: tensor.float() if tensor.is_floating_point() else tensor for name, tensor in tensors.items()}
        )


def scored_objects(objects: Sequence[TrueObject], labels: Sequence[str]) -> list[TrueObject]:
    return [true for true in objects if true.cuboid.label in labels and true.valid and true.cuboid.size.min() > 0]


def regions_of(objects: Sequence[TrueObject], camera: Camera, labels: Sequence[str], device: torch.device) -> Regions:
    """True 2D boxes and classes, as the heads take them."""
    classes = torch.tensor([labels.index(true.cuboid.label) for true in objects], dtype=torch.long, device=device)
    return Regions.of_one_image(torch.tensor(_boxes(objects, camera), dtype=torch.float32, device=device), classes)


def box_units(camera: Camera) -> Array:
    """(4,): the heads' units in a pixel, for each coordinate of a 2D box."""
    cells = cell_camera(camera)
    return CELL_SIDE * np.array([cells.width / camera.width, cells.height / camera.height] * 2)


def _boxes(objects: Sequence[TrueObject], camera: Camera) -> Array:
    return np.reshape([true.box for true in objects], (-1, 4)) * box_units(camera)


def _depth_and_normals(frame: Frame) -> tuple[Array, Array]:
    cells = cell_camera(frame.camera)
    fine = cells.resized(cells.width * NORMAL_OVERSAMPLING, cells.height * NORMAL_OVERSAMPLING)
    depth = zero_holes(resample(np.zeros((1, 1)) if frame.depth is None else frame.depth, fine.width, fine.height))
    normals = surface_normals(fine.rays() * depth[..., None])
    return resample(depth, cells.width, cells.height), resample(normals, cells.width, cells.height)


def _layout(
    frame: Frame, planes: Sequence[Plane] | None, points: Array, normals: Array, names: Array
) -> dict[str, Array]:
    """The planes in view, each at its step. The floor always exists, and needs only the camera's pose."""
    steps = len(STEP_KINDS)
    exists = np.full(steps, UNKNOWN if planes is None else 0)
    plane_normals, offsets, step_of_cell = np.zeros((steps, 3)), np.zeros(steps), np.full(names.shape, UNKNOWN)
    exists[0], offsets[0], step_of_cell[np.isin(names, FLOOR_LABELS)] = 1, frame.camera_height or 0.0, 0
    if frame.up is not None:
        plane_normals[0] = frame.up

    for labels, first_step, limit in ((("ceiling",), 1, 1), (WALL_LABELS, FIRST_WALL, MAX_WALLS)):
        candidates = [plane for plane in planes or () if plane.label in labels]
        if not candidates:
            continue
        misfit = np.stack([_misfit(plane, points, normals) for plane in candidates])
        owner = np.where(np.isin(names, labels) & (misfit.min(0) < 1), misfit.argmin(0), UNKNOWN)
        counts = np.bincount(owner[owner != UNKNOWN], minlength=len(candidates))
        in_view = [index for index in np.argsort(-counts)[:limit] if counts[index] > MIN_PLANE_SHARE * owner.size]
        left_to_right = sorted(in_view, key=lambda index: np.median(np.nonzero(owner == index)[1]))
        for step, index in enumerate(left_to_right, start=first_step):
            exists[step], plane_normals[step], offsets[step] = 1, candidates[index].normal, candidates[index].offset
            step_of_cell[owner == index] = step
    return {
        "plane_exists": exists,
        "plane_normals": plane_normals,
        "plane_offsets": offsets,
        "plane_of_cell": step_of_cell,
    }


def _misfit(plane: Plane, points: Array, normals: Array) -> Array:
    """Below 1 where a cell may belong to the plane."""
    return np.abs(plane.distance(points)) / (0.12 + 0.05 * points[..., 2]) + 0.3 * (1 - normals @ plane.normal)
