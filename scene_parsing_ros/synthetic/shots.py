"""A photograph of a room with its exact labels."""

import numpy as np
from scipy import ndimage

from scene_parsing_ros.geometry import Array, Frame, Plane, TrueObject, Truth
from scene_parsing_ros.geometry.labels import LABELS
from scene_parsing_ros.synthetic.daylight import Daylight
from scene_parsing_ros.synthetic.lighting import Lighting
from scene_parsing_ros.synthetic.rasteriser import Rasteriser
from scene_parsing_ros.synthetic.room import Room
from scene_parsing_ros.synthetic.streets import Street
from scene_parsing_ros.synthetic.viewpoints import Viewpoint
from scene_parsing_ros.synthetic.workshop import KINDS, STREET_KINDS

CLASS_NAMES = ("floor", "ceiling", "wall", *sorted({kind.label for kind in KINDS.values()}))
STREET_CLASS_NAMES = ("sky", "ground", "facade", *sorted({kind.label for kind in STREET_KINDS.values()}))
MIN_IMAGE_SHARE, MIN_STREET_SHARE = 0.003, 0.0012
MAX_DEPTH = 65.0  # what 16 bits of millimetres hold


def shoot(
    rasterise: Rasteriser, room: Room, lighting: Lighting | Daylight, viewpoint: Viewpoint
) -> tuple[Frame, Truth]:
    """Objects that are barely seen are marked as not valid."""
    raster, camera = rasterise(room, viewpoint), viewpoint.camera
    rotation = viewpoint.room_from_camera.T
    translation = -rotation @ viewpoint.position
    names, least = (
        (STREET_CLASS_NAMES, MIN_STREET_SHARE) if isinstance(room, Street) else (CLASS_NAMES, MIN_IMAGE_SHARE)
    )
    counts, objects = np.bincount(raster.pieces.ravel()), []
    for index, window in enumerate(ndimage.find_objects(raster.pieces + 1)):
        cuboid = room.pieces[index].cuboid
        if window is None or cuboid.label not in LABELS:
            continue
        cuboid = cuboid.transformed(rotation, translation)
        valid = counts[index] > least * raster.pieces.size and cuboid.is_in_view(camera)
        rows, columns = window
        objects.append(TrueObject(cuboid, np.array([columns.start, rows.start, columns.stop, rows.stop]), bool(valid)))
    planes = [plane.transformed(rotation, translation) for plane in room.planes]
    classes = np.array([names.index(piece.cuboid.label) for piece in room.pieces], np.uint8)[raster.pieces]
    points = camera.rays()[::8, ::8] * raster.depth[::8, ::8, None]
    image = lighting.photograph(raster, viewpoint, room.random)
    return (
        Frame(image, camera, raster.depth * (raster.depth < MAX_DEPTH), rotation[:, 2], float(viewpoint.position[2])),
        Truth(tuple(objects), tuple(plane for plane in planes if _is_seen(plane, points)), classes, names, True),
    )


def _is_seen(plane: Plane, points: Array) -> bool:
    """A room's planes count whenever they face the camera. A street has too many facades for that."""
    return plane.offset > 0 and (
        plane.label != "facade" or float((np.abs(plane.distance(points)) < 0.02).mean()) > 0.004
    )
