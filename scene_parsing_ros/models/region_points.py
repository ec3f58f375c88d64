"""The 3D points inside each region, in a frame of the region's own."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from scene_parsing_ros.models.detector import TOKEN_SIDE, Regions
from scene_parsing_ros.models.observation import CELLS_PER_TOKEN
from scene_parsing_ros.models.surfaces import Geometry

SIDE = 8  # samples along each side of a region
CELL_SIDE = TOKEN_SIDE / CELLS_PER_TOKEN
BORDER = 6.0  # a box this close to the image's edge is cut off by it


def sample_cells(cells: Tensor, regions: Regions) -> Tensor:
    """(B, H, W, ...) to (N, SIDE * SIDE, ...), from the nearest cell."""
    shares = (torch.arange(SIDE, device=cells.device) + 0.5) / SIDE
    left, top, right, bottom = (regions.boxes / CELL_SIDE)[:, :, None].unbind(1)
    rows = (top + shares * (bottom - top)).long().clamp(0, cells.shape[1] - 1)
    columns = (left + shares * (right - left)).long().clamp(0, cells.shape[2] - 1)
    return cells[regions.images[:, None, None], rows[:, :, None], columns[:, None]].flatten(1, 2)


def turned(vectors: Tensor, yaw: Tensor) -> Tensor:
    """(..., 3) vectors turned about z by a yaw that broadcasts against (...)."""
    x, y, z = vectors.unbind(-1)
    return torch.stack([x * yaw.cos() - y * yaw.sin(), x * yaw.sin() + y * yaw.cos(), z], -1)


def quarter_phase(normals: Tensor) -> Tensor:
    """(..., 2): cos and sin of four times a normal's yaw, on which all sides of a box agree. Flat tops give 0."""
    squared = torch.complex(normals[..., 0], normals[..., 1]).square()
    return torch.view_as_real(squared.square())


@dataclass(frozen=True)
class RegionPoints:
    """In the view frame: the camera's origin, z against gravity, and x towards the region's middle.

    Predicting in this frame makes a pose independent of where in the image the object is.
    """

    camera_from_view: Tensor  # (N, 3, 3)
    points: Tensor  # (N, SIDE * SIDE, 3)
    normals: Tensor  # (N, SIDE * SIDE, 3)
    likelihood: Tensor  # (N, SIDE * SIDE), the surface head's probability of the region's class
    measured: Tensor  # (N, SIDE * SIDE)
    room_phase: Tensor  # (N, 2), the mean quarter phase of the whole image
    camera_height: Tensor  # (N,)
    outline: Tensor  # (N, 7): log angular width and height, the sine of its elevation, and which sides are cut off

    @classmethod
    def of(cls, geometry: Geometry, regions: Regions, surface_classes: Tensor) -> "RegionPoints":
        up, rays = geometry.up[regions.images], sample_cells(geometry.rays, regions)
        middle = functional.normalize(rays.mean(1), dim=-1)
        left = functional.normalize(torch.linalg.cross(up, middle + 1e-6), dim=-1)
        camera_from_view = torch.stack([torch.linalg.cross(left, up), left, up], -1)

        rows, columns = geometry.measured.shape[1:]
        limit = regions.boxes.new_tensor([columns, rows]) * CELL_SIDE
        cut_off = torch.cat([regions.boxes[:, :2] < BORDER, regions.boxes[:, 2:] > limit - BORDER], 1)
        cell_angle = (geometry.rays[:, 1, 1, :2] - geometry.rays[:, 0, 0, :2])[regions.images]
        angles = (regions.boxes[:, 2:] - regions.boxes[:, :2]).clamp(min=1) / CELL_SIDE * cell_angle
        room_normals = geometry.normals[:, ::3, ::3].flatten(1, 2)[regions.images] @ camera_from_view
        probabilities = sample_cells(geometry.probabilities, regions)
        return cls(
            camera_from_view=camera_from_view,
            points=sample_cells(geometry.points, regions) @ camera_from_view,
            normals=sample_cells(geometry.normals, regions) @ camera_from_view,
            likelihood=probabilities[torch.arange(len(up)), :, surface_classes[regions.classes]],
            measured=sample_cells(geometry.measured, regions).float(),
            room_phase=quarter_phase(room_normals).mean(1),
            camera_height=geometry.camera_height[regions.images],
            outline=torch.cat([angles.log(), 2 * (middle * up).sum(1, keepdim=True), cut_off], 1),
        )
