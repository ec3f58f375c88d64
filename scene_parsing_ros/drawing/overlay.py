"""A scene drawn over its photograph."""

from collections.abc import Sequence

import cv2
import numpy as np

from scene_parsing_ros.drawing.colours import colour_of
from scene_parsing_ros.drawing.strokes import caption, cuboid_caption, stroke
from scene_parsing_ros.geometry import Array, Cuboid, Pixels, Scene
from scene_parsing_ros.geometry.cuboid import EDGES

NEAR = 0.05
MAX_SIDE = 1280


def draw_overlay(image: Pixels, scene: Scene, truth: Sequence[Cuboid] = ()) -> Pixels:
    """Planes as thin outlines; cuboids as wire frames with a thicker front, true ones white. Large images shrink."""
    zoom = min(MAX_SIDE / max(image.shape[:2]), 1)
    camera = scene.camera.resized(max(round(image.shape[1] * zoom), 1), max(round(image.shape[0] * zoom), 1))
    picture = cv2.resize(image, (camera.width, camera.height), interpolation=cv2.INTER_AREA)
    for plane in scene.planes:
        for edge in np.stack([plane.polygon, np.roll(plane.polygon, 1, axis=0)], 1):
            stroke(picture, camera.project(_in_front(edge)), colour_of(plane.label), 1)
    for edge in (edge for cuboid in truth for edge in cuboid.corners[EDGES]):
        stroke(picture, camera.project(_in_front(edge)), (255, 255, 255), 1)
    far_to_near = sorted(scene.cuboids, key=lambda cuboid: -cuboid.center[2])
    for cuboid in far_to_near:
        for indices, edge in zip(EDGES, cuboid.corners[EDGES], strict=True):
            stroke(picture, camera.project(_in_front(edge)), colour_of(cuboid.label), 2 if indices.min() >= 4 else 1)
    for cuboid in far_to_near:
        text, colour = cuboid_caption(cuboid)
        top = cuboid.center + cuboid.rotation[:, 2] * cuboid.size[2] / 2
        caption(picture, text, camera.project(np.append(top[:2], max(top[2], NEAR))) - (30, 0), colour)
    return picture


def _in_front(edge: Array) -> Array:
    """The part of a (2, 3) segment that is in front of the camera."""
    near, far = edge[np.argsort(edge[:, 2])]
    if far[2] <= NEAR:
        return np.zeros((0, 3))
    share = max((NEAR - near[2]) / (far[2] - near[2]), 0) if near[2] < NEAR else 0
    return np.array([near + share * (far - near), far])
