"""A photograph of a room with its exact labels."""

import numpy as np
from scipy import ndimage

from scene_parsing_ros.geometry import Frame, TrueObject, Truth
from scene_parsing_ros.learning.recipe import INDOOR_LABELS
from scene_parsing_ros.synthetic.lighting import Lighting
from scene_parsing_ros.synthetic.rasteriser import Rasteriser
from scene_parsing_ros.synthetic.room import Room
from scene_parsing_ros.synthetic.viewpoints import Viewpoint
from scene_parsing_ros.synthetic.workshop import KINDS

CLASS_NAMES = ("floor", "ceiling", "wall", *sorted({kind.label for kind in KINDS.values()}))
MIN_IMAGE_SHARE = 0.003
MIN_SHARE_IN_VIEW = 0.15  # of a cuboid's volume
LATTICE = np.stack(np.meshgrid(*[np.linspace(-0.4, 0.4, 5)] * 3), -1).reshape(-1, 3)


def shoot(rasterise: Rasteriser, room: Room, lighting: Lighting, viewpoint: Viewpoint) -> tuple[Frame, Truth]:
    """Objects that are barely seen are marked as not valid."""
    raster, camera = rasterise(room, viewpoint), viewpoint.camera
    rotation = viewpoint.room_from_camera.T
    translation = -rotation @ viewpoint.position
    counts, objects = np.bincount(raster.pieces.ravel()), []
    for index, window in enumerate(ndimage.find_objects(raster.pieces + 1)):
        cuboid = room.pieces[index].cuboid
        if window is None or cuboid.label not in INDOOR_LABELS:
            continue
        cuboid = cuboid.transformed(rotation, translation)
        points = cuboid.center + (LATTICE * cuboid.size) @ cuboid.rotation.T
        pixels = camera.project(points)
        in_view = (points[:, 2] > 0) & ((pixels >= 0) & (pixels < (camera.width, camera.height))).all(1)
        valid = counts[index] > MIN_IMAGE_SHARE * raster.pieces.size and in_view.mean() > MIN_SHARE_IN_VIEW
        rows, columns = window
        objects.append(TrueObject(cuboid, np.array([columns.start, rows.start, columns.stop, rows.stop]), bool(valid)))
    planes = [plane.transformed(rotation, translation) for plane in room.planes]
    classes = np.array([CLASS_NAMES.index(piece.cuboid.label) for piece in room.pieces], np.uint8)[raster.pieces]
    image = lighting.photograph(raster, viewpoint, room.random)
    return (
        Frame(image, camera, raster.depth, rotation[:, 2], float(viewpoint.position[2])),
        Truth(tuple(objects), tuple(plane for plane in planes if plane.offset > 0), classes, CLASS_NAMES, True),
    )
