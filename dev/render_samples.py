"""Renders the sample frames that ship with the package, and writes their credits."""

import numpy as np

from scene_parsing_ros.io.images import write_image
from scene_parsing_ros.io.omni3d import write_dataset
from scene_parsing_ros.samples import DATASET
from scene_parsing_ros.synthetic.catalogue import Catalogue
from scene_parsing_ros.synthetic.furnishing import furnished_room
from scene_parsing_ros.synthetic.lighting import Lighting
from scene_parsing_ros.synthetic.rasteriser import Rasteriser
from scene_parsing_ros.synthetic.shots import shoot
from scene_parsing_ros.synthetic.viewpoints import corner_viewpoint

SEEDS = {"dining_room": 121, "bedroom": 127, "living_room": 130, "office": 131}
CREDITS = """# Credits

These frames are renderings of furniture from Sweet Home 3D's libraries (Debian's `sweethome3d-furniture`), resized and
repainted. Models from BlendSwap-CC-0 are CC0; from KatorLegaz, CC BY 3.0 US; from BlendSwap-CC-BY and Scopia,
[CC BY 3.0](https://creativecommons.org/licenses/by/3.0/).

"""

catalogue, rasterise = Catalogue("test"), Rasteriser()
images, objects, credits = [], [], set()
for number, (name, seed) in enumerate(SEEDS.items()):
    room = furnished_room(catalogue, np.random.default_rng(seed))
    frame, truth = shoot(rasterise, room, Lighting.of(room), corner_viewpoint(room))
    write_image(DATASET.with_name(f"{name}.jpg"), frame.image)
    lens = {"width": frame.camera.width, "height": frame.camera.height, "K": frame.camera.matrix.round(4).tolist()}
    images.append({"id": number, "file_path": f"{name}.jpg", **lens})
    objects.append(truth.objects)
    credits |= {piece.design.mesh.credit for piece in room.pieces if piece.design.mesh.credit}
write_dataset(DATASET, {"name": "samples", "fronts_known": True}, images, objects)
DATASET.with_name("CREDITS.md").write_text(CREDITS + "".join(f"- {line}\n" for line in sorted(credits)), "utf-8")
