"""Turns a street's raster into a photograph: sun, shadows on the ground, sky and haze."""

from dataclasses import dataclass

import cv2
import numpy as np

from scene_parsing_ros.geometry import Array, Pixels, unit
from scene_parsing_ros.synthetic.lighting import developed, dot
from scene_parsing_ros.synthetic.rasteriser import Raster
from scene_parsing_ros.synthetic.room import Room
from scene_parsing_ros.synthetic.viewpoints import Viewpoint

MAP_CELL, MAP_SIDE = 0.15, 800
MAP_CORNER = np.array([-30.0, -60.0])
CLEAR_SKY, CLOUD = np.array([0.4, 0.6, 0.95], np.float32), np.array([0.95, 0.95, 0.97], np.float32)
HAZE_METRES = 400.0


@dataclass(frozen=True, eq=False)
class Daylight:
    """`shade` is a map of how much of the sun and of the sky each place on the ground is without."""

    sun: Array
    sunshine: float
    shade: Array

    @classmethod
    def of(cls, street: Room) -> "Daylight":
        random = street.random
        sun = unit([*random.normal(0, 1, 2), random.uniform(0.6, 2)]).astype(np.float32)
        no_sun, no_sky = np.zeros((2, MAP_SIDE, MAP_SIDE), np.uint8)
        for piece in street.pieces:
            if piece.cuboid.label not in ("ground", "sky", "fence"):
                corners = piece.cuboid.corners
                cast = corners[:, :2] - corners[:, 2:] * sun[:2] / sun[2]
                for layer, outline in ((no_sun, cast), (no_sky, corners[:, :2])):
                    hull = cv2.convexHull(((outline - MAP_CORNER) / MAP_CELL).astype(np.int32))
                    cv2.fillConvexPoly(layer, hull, (110 if piece.cuboid.label in ("vegetation", "person") else 230,))
        shade = cv2.GaussianBlur(np.dstack([no_sun, no_sky]), (0, 0), 1.2) / np.float32(255)
        return cls(sun, float(random.choice([0.15, 0.6, 1.3]) * random.uniform(0.6, 1.3)), shade)

    def photograph(self, raster: Raster, viewpoint: Viewpoint, random: np.random.Generator) -> Pixels:
        rays = cv2.transform(viewpoint.camera.rays().astype(np.float32), viewpoint.room_from_camera)
        points = rays * raster.depth[..., None] + viewpoint.position.astype(np.float32)
        places = ((points[..., :2] - MAP_CORNER) / MAP_CELL).astype(np.float32)
        shade = cv2.remap(self.shade, places[..., 0], places[..., 1], cv2.INTER_LINEAR) * (points[..., 2:] < 0.25)
        facing = -np.sign(dot(raster.normals, rays))
        light = (0.5 + 0.2 * facing * raster.normals[..., 2]) * (1 - 0.8 * shade[..., 1])
        light += self.sunshine * (facing * (raster.normals @ self.sun)).clip(min=0) * (1 - shade[..., 0])
        exposure = random.uniform(0.7, 1.5) / (0.55 + 0.45 * self.sunshine)
        clouds = cv2.resize(random.random((9, 5), np.float32), raster.depth.shape[::-1], interpolation=cv2.INTER_CUBIC)
        cover = (clouds + random.uniform(-0.3, 1.2) - 0.4 * self.sunshine - rays[..., 2]).clip(0, 1)[..., None]
        sky = (CLEAR_SKY + cover * (CLOUD - CLEAR_SKY)) * random.uniform(0.75, 1.3)
        haze = np.where(raster.depth > 0, raster.depth / HAZE_METRES, 1).clip(max=1)[..., None]
        image = raster.albedo * (exposure * light[..., None]) ** 0.8 * (1 - haze) + sky * haze
        return developed(image.astype(np.float32), np.exp(random.normal(0, 0.04, 3)), random)
