"""The supervised losses. Whatever a frame's labels leave unknown is left out."""

import math
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.models.detection.roi_heads import fastrcnn_loss
from torchvision.ops import box_iou

from scene_parsing_ros.learning.batches import Batch
from scene_parsing_ros.learning.targets import UNKNOWN
from scene_parsing_ros.models.detector import Detector, Pyramid, Regions
from scene_parsing_ros.models.devices import full_precision
from scene_parsing_ros.models.factored3d import Factored3d
from scene_parsing_ros.models.heads import Heads, SceneHeads
from scene_parsing_ros.models.layout import Layout
from scene_parsing_ros.models.observation import Observation
from scene_parsing_ros.models.prim_rcnn import PrimRcnn
from scene_parsing_ros.models.primitives import YAW_BINS, Primitives, bin_angles, remoteness
from scene_parsing_ros.models.region_points import sample_cells
from scene_parsing_ros.models.surfaces import Geometry, Surfaces

Losses = dict[str, Tensor]

WEIGHTS = {"depth": 6.0, "depth_shape": 6.0, "normals": 2.0, "up": 6.0, "height": 2.0, "plane_cells": 5.0}
WEIGHTS |= {"size": 1.5, "translation": 1.5, "rotation": 0.5, "uncertainty": 0.1, "plane_offset": 0.3}
WEIGHTS |= {"plane_shift": 30.0}  # what keeps physics from pushing walls out of the way
IGNORED_OVERLAP = 0.3
PRIMITIVES_PER_IMAGE = 10
INSIDE_MARGIN = 0.04
# Errors of the logarithm of monocular depth in rooms that were not trained on: from place to place, and as a whole.
LOCAL_DEPTH_STD, GLOBAL_DEPTH_STD = 0.08, 0.06
DEPTH_KNOTS = (4, 5)


def supervised_losses(heads: SceneHeads, batch: Batch) -> Losses:
    tokens = heads.trunk(batch.observation)
    surfaces = heads.surfaces(tokens, batch.observation)
    geometry = Geometry.of(batch.observation, surfaces, heads.kind_of_class)
    losses = surface_losses(surfaces, batch) | layout_losses(heads.layout(tokens, geometry), batch)
    if isinstance(heads, Factored3d):
        return losses | factored3d_losses(heads, geometry, batch)
    assert isinstance(heads, Heads)
    return losses | prim_rcnn_losses(heads.prim_rcnn, tokens, _as_in_a_new_room(geometry, batch.observation), batch)


def box_losses(heads: Heads, batch: Batch) -> Losses:
    """From images and their 2D boxes alone."""
    detector = heads.prim_rcnn.detector
    return _detector_losses(detector, detector.pyramid(heads.trunk(batch.observation.unmeasured())), batch)[0]


def _as_in_a_new_room(geometry: Geometry, observation: Observation) -> Geometry:
    """The surface head knows its training rooms by heart, which would teach the primitive branch to trust it fully."""
    count, device = len(geometry.up), geometry.up.device
    monocular = ~geometry.measured.flatten(1).any(1)
    whole = GLOBAL_DEPTH_STD * torch.randn(count, device=device) * (monocular & (observation.camera_height == 0))
    knots = LOCAL_DEPTH_STD * torch.randn(count, 1, *DEPTH_KNOTS, device=device) * monocular[:, None, None, None]
    local = functional.interpolate(knots, geometry.measured.shape[1:], mode="bilinear", align_corners=True)[:, 0]
    factor = (local.float() + whole[:, None, None]).exp()
    return replace(
        geometry, points=geometry.points * factor[..., None], camera_height=geometry.camera_height * whole.exp()
    )


def total(losses: Losses) -> Tensor:
    return torch.stack([WEIGHTS.get(name, 1.0) * loss for name, loss in losses.items()]).sum()


def _mean(values: Tensor, known: Tensor) -> Tensor:
    return (values * known).sum() / known.sum().clamp(min=1)


def surface_losses(surfaces: Surfaces, batch: Batch) -> Losses:
    classes, depth, normals, up, height = map(
        batch.stacked, ("surface_classes", "depth", "normals", "up", "camera_height")
    )
    has_depth = depth > 0
    error = (surfaces.log_depth - depth.clamp(min=0.01).log()) * has_depth
    scale_error = error.sum((1, 2), keepdim=True) / has_depth.sum((1, 2), keepdim=True).clamp(min=1)
    entropy = functional.cross_entropy(
        surfaces.class_logits.flatten(0, 2), classes.flatten(), ignore_index=UNKNOWN, reduction="none"
    )
    return {
        "surface_classes": _mean(entropy, classes.flatten() != UNKNOWN),
        "depth": _mean(error.abs(), has_depth),
        "depth_shape": _mean((error - scale_error).abs(), has_depth),
        "normals": _mean((surfaces.normals - normals).norm(dim=-1), normals.any(-1)),
        "up": _mean((surfaces.up - up).norm(dim=-1), up.any(-1)),
        "height": _mean((surfaces.log_height - height.clamp(min=0.01).log()).abs(), height > 0),
    }


def layout_losses(layout: Layout, batch: Batch) -> Losses:
    """Cross entropy on existence and L2 on normals and offsets, as in the paper; and which cells are whose."""
    exists, normals, offsets, step_of_cell = map(
        batch.stacked, ("plane_exists", "plane_normals", "plane_offsets", "plane_of_cell")
    )
    cells = step_of_cell[:, None] == torch.arange(exists.shape[1], device=exists.device)[:, None, None]
    existence = functional.binary_cross_entropy_with_logits(
        layout.existence_logits, (exists > 0).float(), reduction="none"
    )
    claims = functional.binary_cross_entropy_with_logits(layout.cell_logits, cells.float(), reduction="none")
    has_cells = (step_of_cell != UNKNOWN).flatten(1).any(1, keepdim=True)
    return {
        "plane_existence": _mean(existence, exists != UNKNOWN),
        "plane_normal": _mean((layout.normals - normals).norm(dim=-1), normals.any(-1)),
        "plane_offset": _mean((layout.offsets - offsets).abs() / remoteness(offsets), offsets > 0),
        "plane_shift": layout.shifts.square().mean(),
        "plane_cells": _mean(claims.mean((2, 3)), (exists != UNKNOWN) & has_cells),
    }


def factored3d_losses(model: Factored3d, geometry: Geometry, batch: Batch) -> Losses:
    images = torch.cat([torch.full_like(target.classes, image) for image, target in enumerate(batch.targets)])
    if not len(images):
        return {}
    regions = Regions(images, batch.joined("boxes"), batch.joined("classes"))
    primitives = model.primitives(model.pyramid(batch.observation), regions, geometry)
    centers, sizes, rotations = map(batch.joined, ("centers", "sizes", "rotations"))
    with full_precision(images.device):
        return primitive_losses(primitives, centers, sizes, rotations, batch.stacked("fronts_known")[images])


def prim_rcnn_losses(model: PrimRcnn, tokens: Tensor, geometry: Geometry, batch: Batch) -> Losses:
    """The paper's class, box, size, translation and rotation losses, after the proposal network's own."""
    pyramid = model.detector.pyramid(tokens)
    losses, regions, objects = _detector_losses(model.detector, pyramid, batch)
    if not len(objects):
        return losses
    centers, sizes, rotations = (batch.joined(name)[objects] for name in ("centers", "sizes", "rotations"))
    primitives = model.primitives(pyramid, regions, geometry)
    with full_precision(tokens.device):
        points = sample_cells(batch.stacked("rays") * batch.stacked("depth")[..., None], regions)
        inside = (((points - centers[:, None]) @ rotations).abs() < sizes[:, None] / 2 + INSIDE_MARGIN).all(-1)
        mask = functional.binary_cross_entropy_with_logits(primitives.mask_logits, inside.float(), reduction="none")
        losses["mask"] = _mean(mask, points[..., 2] > 0)
        fronts_known = batch.stacked("fronts_known")[regions.images]
        return losses | primitive_losses(primitives, centers, sizes, rotations, fronts_known)


def _detector_losses(detector: Detector, pyramid: Pyramid, batch: Batch) -> tuple[Losses, Regions, Tensor]:
    """Also some of the proposals that cover an object, and that object's index among the batch's."""
    targets = batch.targets
    proposals, losses = detector.propose(pyramid, [target.boxes for target in targets])
    proposals = [
        boxes[(box_iou(boxes, target.ignored_boxes) < IGNORED_OVERLAP).all(1)]
        for boxes, target in zip(proposals, targets, strict=True)
    ]
    proposals, matches, labels, deltas = detector.heads.select_training_samples(
        proposals, [{"boxes": target.boxes, "labels": target.classes + 1} for target in targets]
    )
    losses["class"], losses["box"] = fastrcnn_loss(*detector.classify(pyramid, proposals), labels, deltas)

    images, boxes, objects, first_object = [], [], [], 0
    for image, (target, label) in enumerate(zip(targets, labels, strict=True)):
        positive = (label * target.cuboids_known).nonzero()[:, 0]
        positive = positive[torch.randperm(len(positive))[:PRIMITIVES_PER_IMAGE]]
        images.append(torch.full_like(positive, image))
        boxes.append(proposals[image][positive])
        objects.append(matches[image][positive] + first_object)
        first_object += len(target.boxes)
    chosen = torch.cat(objects)
    return dict(losses), Regions(torch.cat(images), torch.cat(boxes), batch.joined("classes")[chosen]), chosen


def primitive_losses(
    primitives: Primitives, centers: Tensor, sizes: Tensor, rotations: Tensor, fronts_known: Tensor
) -> Losses:
    """Against true cuboids in the optical frame. Where the front is unknown, any quarter turn is right."""
    front = (rotations[:, None, :, 0] @ primitives.camera_from_view)[:, 0]
    yaw = torch.atan2(front[:, 1], front[:, 0])
    crosswise = (2 * (primitives.yaw - yaw)).cos() < 0
    aligned_sizes = torch.where(crosswise[:, None], sizes[:, [1, 0, 2]], sizes)
    distance = (primitives.center - (centers[:, None] @ primitives.camera_from_view)[:, 0]).norm(dim=1)

    apart = yaw[:, None] - bin_angles(yaw.device)
    bins_apart = ((apart + math.pi) % (2 * math.pi) - math.pi).abs() * YAW_BINS / (2 * math.pi)
    shares = (1 - bins_apart).clamp(min=0)  # a yaw is split between its two nearest bins
    log_probabilities = primitives.yaw_logits.log_softmax(1)
    folded = log_probabilities.unflatten(1, (4, -1)).logsumexp(1).repeat(1, 4)
    log_likelihood = (shares * torch.where(fronts_known[:, None], log_probabilities, folded)).sum(1)

    axis_error = distance.detach() / math.sqrt(3)
    return {
        "size": (primitives.log_size - aligned_sizes.clamp(min=0.03).log()).norm(dim=1).mean(),
        "translation": (distance / remoteness(centers.norm(dim=1))).mean(),
        "rotation": -log_likelihood.mean(),
        "uncertainty": (axis_error * (-primitives.log_std).exp() + primitives.log_std).mean(),
    }
