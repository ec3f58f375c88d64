"""The pictures of a full parse (Yu et al., Figure 4): regions, surface orientation, depth and new viewpoints."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from scene_parsing_ros.drawing.colours import Colour, colour_of
from scene_parsing_ros.drawing.strokes import caption, stroke
from scene_parsing_ros.geometry import Array, Camera, Pixels, Scene, camera_from_level, yaw_rotation
from scene_parsing_ros.geometry.elements import Element

REGION_COLOURS: dict[str, Colour] = {
    "ground": (150, 110, 70),
    "sky": (150, 200, 255),
    "ceiling": (220, 220, 160),
    "oriented": (190, 190, 190),
    "porous": (40, 150, 60),
    "solid": (90, 90, 100),
}
FAMILY_COLOURS: list[Colour] = [(60, 120, 255), (255, 70, 70), (255, 220, 40), (230, 90, 230), (0, 220, 220)]
ORBIT = math.radians(18)
BACKDROP = 30


def grammar_pictures(image: Pixels, scene: Scene) -> Iterator[tuple[str, Pixels]]:
    """Each with its name."""
    assert scene.regions is not None
    indices, depth = scene.regions.indices, scene.regions.depth
    camera = scene.camera.resized(indices.shape[1], indices.shape[0])
    image = cv2.resize(image, (camera.width, camera.height), interpolation=cv2.INTER_AREA)
    yield "regions", _tinted(image, indices, [colour_of(element.id) for element in scene.elements])
    yield "orientation", _orientation(image, indices, scene, camera)
    yield "depth", _depth(depth)
    for name, turn in (("view_left", -ORBIT), ("view_right", ORBIT)):
        yield name, _from_aside(image, depth, camera, scene.up, turn)


def _tinted(image: Pixels, indices: Array, colours: list[Colour]) -> Pixels:
    picture = cv2.addWeighted(image, 0.4, np.array(colours, np.uint8)[indices], 0.6, 0)
    picture[1:, 1:][(indices[1:, 1:] != indices[:-1, 1:]) | (indices[1:, 1:] != indices[1:, :-1])] = 255
    return picture


def _orientation(image: Pixels, indices: Array, scene: Scene, camera: Camera) -> Pixels:
    """An oriented surface and a line have the colour of the vanishing point that they run towards."""

    def colour(element: Element) -> Colour:
        return FAMILY_COLOURS[element.family] if element.family >= 0 else REGION_COLOURS.get(element.label, (0, 0, 0))

    picture = _tinted(image, indices, [colour(element) for element in scene.elements])
    for line in (element for element in scene.elements if element.terminal == "line"):
        ends = line.point + np.outer([-line.extent, line.extent], line.direction)
        if (ends[:, 2] > 0).all():
            stroke(picture, camera.project(ends), colour(line), 2)
    return picture


def _depth(depth: Array) -> Pixels:
    seen = depth > 0
    near, far = np.percentile(depth[seen], [1, 99]) if seen.any() else (1.0, 1.0)
    shades = 255 * np.log(far / depth.clip(near, far)) / max(math.log(far / near), 1e-6)
    picture = cv2.applyColorMap(shades.astype(np.uint8), cv2.COLORMAP_TURBO)[..., ::-1] * seen[..., None]
    caption(picture, f"red {near:.1f} m, blue {far:.1f} m", np.array([0, len(depth)]), (255, 255, 255))
    return picture


def _from_aside(image: Pixels, depth: Array, camera: Camera, up: Array, turn: float) -> Pixels:
    """The camera circles the scene's middle. Pixels are drawn from far to near; what was hidden stays dark."""
    picture, seen = np.full_like(image, BACKDROP), depth > 0
    if seen.any():
        level, points = camera_from_level(up), camera.rays()[seen] * depth[seen, None]
        pivot = np.array([0, 0, np.median(points[:, 2])])
        points = (points - pivot) @ level @ yaw_rotation(turn) @ level.T + 1.15 * pivot
        order = np.argsort(-points[:, 2])[: np.count_nonzero(points[:, 2] > 0.1)]
        pixels = camera.project(points[order])[:, None] + np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
        inside = ((pixels >= 0) & (pixels < (camera.width, camera.height))).all(2)
        columns, rows = pixels[inside].astype(int).T
        picture[rows, columns] = image[seen][order].repeat(inside.sum(1), 0)
    return picture
