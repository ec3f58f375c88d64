"""Turns a raster into a photograph: lamps, soft shadows, exposure, blur and noise."""

from dataclasses import dataclass

import cv2
import numpy as np

from scene_parsing_ros.geometry import Array, Pixels
from scene_parsing_ros.synthetic.rasteriser import Raster
from scene_parsing_ros.synthetic.room import Room
from scene_parsing_ros.synthetic.viewpoints import Viewpoint

MAP_CELL = 0.04
CREASE_SCALES = ((5, 20, 0.25), (41, 2, 0.08))  # window in pixels, gain, darkest shade
SHADOW_LEVELS = np.array([0.05, 0.35, 0.7, 1.3])


@dataclass(frozen=True, eq=False)
class Lighting:
    """`cover` is, for each of `SHADOW_LEVELS`, a map of how much furniture is above that height."""

    lamps: Array
    ambient: float
    colour: Array
    cover: Array

    @classmethod
    def of(cls, room: Room) -> "Lighting":
        random = room.random
        tops = np.zeros((room.size[1::-1] / MAP_CELL).astype(int) + 1, np.float32)
        for piece in sorted(room.obstacles, key=lambda piece: piece.levels[1]):
            if piece.levels[0] < 0.1 and piece.cuboid.label != "wall":
                corners = (np.array(piece.footprint.exterior.coords) / MAP_CELL).astype(np.int32)
                cv2.fillConvexPoly(tops, corners, (piece.levels[1],))
        cover = [cv2.GaussianBlur((tops > level + 0.3).astype(np.float32), (0, 0), 3) for level in SHADOW_LEVELS]
        lamps = room.size * random.uniform([0.1, 0.1, 0.55], [0.9, 0.9, 0.9], (random.integers(1, 3), 3))
        colour = np.exp(random.normal(0.04, 0.07) * np.array([1, 0, -1]) + random.normal(0, 0.025, 3))
        return cls(lamps.astype(np.float32), random.uniform(0.15, 0.6), colour, np.stack(cover))

    def photograph(self, raster: Raster, viewpoint: Viewpoint, random: np.random.Generator) -> Pixels:
        rays = cv2.transform(viewpoint.camera.rays().astype(np.float32), viewpoint.room_from_camera)
        points = rays * raster.depth[..., None] + viewpoint.position.astype(np.float32)
        facing = -np.sign(dot(raster.normals, rays))  # the meshes' normals point either way
        light = self.ambient * (1 + 0.25 * facing * raster.normals[..., 2])
        for lamp in self.lamps:
            toward = lamp - points
            squared = dot(toward, toward)
            light += (facing * dot(raster.normals, toward)).clip(min=0) / (np.sqrt(squared) * (1 + 0.15 * squared))
        light *= self._openness(points) * _crease_shade(raster.depth, random.random())
        paleness = max(float(raster.albedo[::8, ::8].mean()), 0.05)
        exposure = random.uniform(0.7, 1.15) / float(light.mean()) * (0.5 / paleness) ** 0.5
        shade = np.maximum(exposure * light, 1.3 * raster.glow) ** 0.8
        return developed(raster.albedo * shade[..., None], self.colour, random)

    def _openness(self, points: Array) -> Array:
        coarse = points[::2, ::2]
        level = np.abs(coarse[..., 2:] - SHADOW_LEVELS.astype(np.float32)).argmin(2)
        columns, rows = np.moveaxis((coarse[..., :2] / MAP_CELL).astype(int), 2, 0)
        cover = self.cover[level, rows.clip(0, self.cover.shape[1] - 1), columns.clip(0, self.cover.shape[2] - 1)]
        return cv2.resize(cv2.blur(1 - 0.5 * cover, (3, 3)), points.shape[1::-1])


def developed(radiance: Array, colour: Array, random: np.random.Generator) -> Pixels:
    """With a colour cast, blur and grain."""
    image = cv2.GaussianBlur(cv2.transform(radiance, np.diag(255 * colour)), (5, 5), random.uniform(0.55, 0.95))
    grain = random.standard_normal((*image.shape[:2], 1), np.float32) * random.uniform(0.5, 4)
    return (image + grain).clip(0, 255).astype(np.uint8)


def dot(first: Array, second: Array) -> Array:
    return np.asarray(np.einsum("ijk,ijk->ij", first, second))


def _crease_shade(depth: Array, strength: float) -> Array:
    """Darker where a point lies behind its neighbours. Inverse depth is linear on planes, which so stay unshaded."""
    nearness = 1 / depth.clip(min=0.05)
    shade = np.ones_like(depth)
    for side, gain, most in CREASE_SCALES:
        shade -= ((cv2.blur(nearness, (side, side)) - nearness) * depth * gain).clip(0, most * strength)
    return shade
