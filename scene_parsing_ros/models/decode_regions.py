"""Superpixels, classed by the surface head and merged into regions; and lines, placed at its depth."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from scipy import ndimage

from scene_parsing_ros.commonsense.vanishing import Sighting
from scene_parsing_ros.geometry import Array, Frame, camera_from_level, unit
from scene_parsing_ros.geometry.elements import REGION_LABELS, Element, RegionMap, Terminal
from scene_parsing_ros.geometry.labels import region_label
from scene_parsing_ros.models.surfaces import Geometry

WORKING_PIXELS = 480 * 360
SUPERPIXELS = 1200
COMPACTNESS = 12.0
MIN_SHARE = 0.004  # of the image; a smaller region is drawn, but is no terminal of the graph
SNAPPING_COSINE = np.cos(np.radians(25))
BEARINGS = 8  # for surfaces that face no vanishing point
FAMILY_STD, FREE_STD, SIGHT_STD = 0.02, 0.2, 0.01  # radians
MEASURED_STD, ESTIMATED_STD = 0.02, 0.1  # of the logarithm of range
GROUND, SKY, CEILING, ORIENTED = range(4)


def decode_regions(
    frame: Frame, geometry: Geometry, surface_labels: tuple[str, ...], sighting: Sighting, segments: Array
) -> tuple[list[Element], RegionMap]:
    """In the optical frame: the regions, in the order of the map's indices, and then the lines."""
    from skimage.measure import label as connected
    from skimage.segmentation import slic

    zoom = min((WORKING_PIXELS / (frame.camera.width * frame.camera.height)) ** 0.5, 1)
    camera = frame.camera.resized(max(round(frame.camera.width * zoom), 1), max(round(frame.camera.height * zoom), 1))
    size = camera.width, camera.height
    membership = np.array([[region_label(name) == label for label in REGION_LABELS] for name in surface_labels])
    likelihoods = cv2.resize(geometry.probabilities[0].cpu().numpy() @ membership, size)
    normals, depth = (cv2.resize(part[0].cpu().numpy(), size) for part in (geometry.normals, geometry.points[..., 2]))
    pieces = slic(
        cv2.resize(frame.image, size, interpolation=cv2.INTER_AREA), SUPERPIXELS, COMPACTNESS, 5, start_label=0
    )
    labels = _sums(pieces, likelihoods).argmax(1)
    facings, families = _facings(sighting)
    agreement = unit(_sums(pieces, normals)) @ facings.T
    snapped = (agreement[:, BEARINGS:] > SNAPPING_COSINE).any(1)
    agreement[snapped, :BEARINGS] = -1
    keys = np.where(labels == ORIENTED, len(REGION_LABELS) + agreement.argmax(1), labels)[pieces]
    indices = connected(keys, background=-1, connectivity=1) - 1
    points, range_std = camera.rays() * depth[..., None], MEASURED_STD if geometry.measured.any() else ESTIMATED_STD
    regions = []
    for index, window in enumerate(ndimage.find_objects(indices + 1)):
        own = indices[window] == index
        key, own_points = int(keys[window][own][0]), points[window][own]
        label, facing = (key, -1) if key < len(REGION_LABELS) else (ORIENTED, key - len(REGION_LABELS))
        family = families[facing] if facing >= 0 else -1
        normal = unit(normals[window][own].sum(0) + 1e-9)
        normal = {GROUND: sighting.up, CEILING: -sighting.up}.get(label, facings[facing] if family >= 0 else normal)
        terminal: Terminal = "planar" if label in (GROUND, CEILING, ORIENTED) else "texture"
        middle, std = own_points.mean(0), FAMILY_STD if family >= 0 or label in (GROUND, CEILING) else FREE_STD
        extent = 2 * float(np.linalg.norm(own_points - middle, axis=1).mean())
        score = float(likelihoods[window][own, label].mean()) * (own.sum() > MIN_SHARE * indices.size and label != SKY)
        axes = camera_from_level(normal)[:, [2, 0, 1]]
        named = f"region_{index}", terminal, REGION_LABELS[label]
        regions.append(Element(*named, middle, axes, extent, (std, std), range_std, float(score), int(family)))
    small = (segments + 0.5) * zoom - 0.5
    lines = _lines(small, camera.matrix, sighting, regions, indices, depth)
    return regions + [replace(line, log_range_std=range_std) for line in lines], RegionMap(
        indices, depth * (keys != SKY)
    )


def _sums(pieces: Array, values: Array) -> Array:
    return np.column_stack([np.bincount(pieces.ravel(), channel.ravel()) for channel in np.moveaxis(values, 2, 0)])


def _facings(sighting: Sighting) -> tuple[Array, Array]:
    """The normals that a vertical surface may have, and the family that each runs towards."""
    level, turns = camera_from_level(sighting.up), np.arange(BEARINGS)[:, None] * 2 * np.pi / BEARINGS
    across = np.cross(sighting.directions[1:], sighting.up)
    normals = np.vstack([np.cos(turns) * level[:, 0] + np.sin(turns) * level[:, 1], across, -across])
    return normals, np.r_[np.full(BEARINGS, -1), np.tile(np.arange(len(across)) + 1, 2)]


def _lines(
    segments: Array, matrix: Array, sighting: Sighting, regions: list[Element], indices: Array, depth: Array
) -> list[Element]:
    """A line in no family is taken to lie on its region. Foliage and sky have no true lines."""
    lines: list[Element] = []
    for ends, family in zip(segments, sighting.families.tolist(), strict=True):
        column, row = ends.mean(0).round().astype(int).clip(0, np.array(indices.shape[::-1]) - 1)
        region, rays = regions[indices[row, column]], np.c_[ends, np.ones(2)] @ np.linalg.inv(matrix).T
        if region.label in ("porous", "sky"):
            continue
        across = unit(np.cross(*rays))
        direction = sighting.directions[family] if family >= 0 else np.cross(across, region.direction) + 1e-9
        direction = unit(direction - (direction @ across) * across)
        middle, axes = (
            rays.mean(0) * depth[row, column],
            np.column_stack([direction, across, np.cross(direction, across)]),
        )
        foreshortening = max(float(np.linalg.norm(np.cross(direction, unit(middle)))), 0.2)
        extent = float(np.linalg.norm(np.subtract(*unit(rays))) * np.linalg.norm(middle)) / foreshortening / 2
        stds, label = (SIGHT_STD, FAMILY_STD if family >= 0 else FREE_STD), "parallel" if family >= 0 else "nonparallel"
        lines.append(Element(f"line_{len(lines)}", "line", label, middle, axes, extent, stds, family=family))
    return lines


def flattened(regions: RegionMap, before: Sequence[Element], after: Sequence[Element], frame: Frame) -> RegionMap:
    """With the depth of the refined regions: planar ones lie in their planes, and the rest move with their middles."""
    rays, depth = frame.camera.resized(*regions.indices.shape[::-1]).rays(), regions.depth.copy()
    for index, window in enumerate(ndimage.find_objects(regions.indices + 1)):
        old, new, own = before[index], after[index], regions.indices[window] == index
        moved = depth[window][own] * new.point[2] / old.point[2]
        if new.terminal == "planar":
            with np.errstate(divide="ignore", invalid="ignore"):
                in_plane = new.point @ new.direction / (rays[window][own] @ new.direction)
            moved = np.where(in_plane > 0, in_plane, np.inf).clip(moved / 1.5, moved * 1.5)
        depth[window][own] = moved
    return RegionMap(regions.indices, depth)
