"""A scene seen from above, with the camera looking up the page."""

import math

import numpy as np

from scene_parsing_ros.drawing.colours import colour_of
from scene_parsing_ros.drawing.strokes import caption, cuboid_caption, stroke
from scene_parsing_ros.geometry import Array, Pixels, Scene, camera_from_level
from scene_parsing_ros.geometry.labels import WALL_LABELS

SIDE = 480
MARGIN = 0.5  # metres
PAPER, GRID, INK = (32, 34, 40), (52, 55, 64), (200, 200, 200)


def draw_top_down(scene: Scene) -> Pixels:
    """Footprints with a tick towards their front, walls, and the field of view, on a 1 m grid."""
    page_from_camera = -camera_from_level(scene.up)[:, [1, 0]].T
    walls = [plane for plane in scene.planes if plane.label in WALL_LABELS]
    shown = [np.array([[0, 0, 0], [0, 0, 2]]), *(c.corners for c in scene.cuboids), *(wall.polygon for wall in walls)]
    spread = np.concatenate(shown) @ page_from_camera.T
    middle, reach = (spread.min(0) + spread.max(0)) / 2, np.ptp(spread, axis=0).max() / 2 + MARGIN

    def page(metres: Array) -> Array:
        return (metres - middle + reach) * SIDE / (2 * reach)

    picture = np.full((SIDE, SIDE, 3), PAPER, np.uint8)
    lines = math.ceil(min(reach + np.abs(middle).max(), SIDE))
    for metre in range(-lines, lines + 1):
        line = np.array([[metre, -lines], [metre, lines]])
        stroke(picture, page(line), GRID, 1)
        stroke(picture, page(line[:, ::-1]), GRID, 1)
    left, right = -scene.camera.cx / scene.camera.fx, (scene.camera.width - scene.camera.cx) / scene.camera.fx
    stroke(picture, page(np.array([[left, 0, 1], [0, 0, 0], [right, 0, 1]]) @ page_from_camera.T), INK, 1)
    for wall in walls:
        stroke(picture, page(wall.polygon @ page_from_camera.T), colour_of(wall.label), 3)
    for cuboid in scene.cuboids:
        footprint = page(cuboid.corners[[0, 2, 6, 4]] @ page_from_camera.T)
        stroke(picture, footprint, colour_of(cuboid.label), 2, closed=True)
        stroke(picture, np.array([footprint.mean(0), footprint[2:].mean(0)]), colour_of(cuboid.label), 1)
        text, colour = cuboid_caption(cuboid)
        caption(picture, text, footprint.mean(0) - (30, 4), colour)
    caption(picture, "grid: 1 m", np.array([0, SIDE]), INK)
    return picture
