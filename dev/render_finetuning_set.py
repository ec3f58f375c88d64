"""Renders the labelled frames that finetuning practises on and is examined on, and writes their credits."""

import shutil

from scene_parsing_ros.geometry import TrueObject
from scene_parsing_ros.io.omni3d import write_dataset
from scene_parsing_ros.samples import EXAM, PRACTICE
from scene_parsing_ros.synthetic.catalogue import Catalogue
from scene_parsing_ros.synthetic.datasets import RoomSeries, write_frame
from scene_parsing_ros.synthetic.lighting import Lighting
from scene_parsing_ros.synthetic.rasteriser import Rasteriser
from scene_parsing_ros.synthetic.shots import shoot
from scene_parsing_ros.synthetic.viewpoints import random_viewpoint

FRAMES = 48
MIN_OBJECTS = 4
DEPTH_STRIDE = 4

rasterise, credits = Rasteriser(), set()
for path, series in ((PRACTICE, RoomSeries("train", 100)), (EXAM, RoomSeries("test", 100))):
    shutil.rmtree(path.parent, ignore_errors=True)
    catalogue, images = Catalogue(series.split), []
    objects: list[tuple[TrueObject, ...]] = []
    for number in range(100 * FRAMES):
        room = series.room(catalogue, number)
        frame, truth = shoot(rasterise, room, Lighting.of(room), random_viewpoint(room, None))
        if sum(true.valid for true in truth.objects) >= MIN_OBJECTS:
            images.append(write_frame(path.parent, len(objects), frame, truth, DEPTH_STRIDE))
            objects.append(truth.objects)
            credits |= {piece.design.mesh.credit for piece in room.pieces if piece.design.mesh.credit}
            for key in ("depth_path", "label_path") if path == EXAM else ():
                (path.parent / images[-1].pop(key)).unlink()
        if len(images) == FRAMES:
            break
    write_dataset(path, series.info, images, objects)
heading = "# Credits\n\nThe furniture in practice/ and exam/, under the terms in [CREDITS.md](CREDITS.md).\n\n"
(EXAM.parents[1] / "FINETUNING_CREDITS.md").write_text(
    heading + "".join(f"- {line}\n" for line in sorted(credits)), "utf-8"
)
