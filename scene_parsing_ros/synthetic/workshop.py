"""Designs for each kind of piece: a mesh, varied proportions and varied paint."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from scene_parsing_ros.geometry import Array
from scene_parsing_ros.synthetic import carpentry
from scene_parsing_ros.synthetic.catalogue import Catalogue
from scene_parsing_ros.synthetic.materials import random_paint
from scene_parsing_ros.synthetic.meshes import BLOCK, Mesh
from scene_parsing_ros.synthetic.room import Design

Range = tuple[float, float]
WOODS, UPHOLSTERY = "wood wood wood dark white", "fabric fabric carpet dark"


@dataclass(frozen=True)
class Kind:
    """`sizes` are ranges of depth, width and height; without them, the mesh's own size is varied a little."""

    label: str
    paints: str = ""
    sizes: tuple[Range, Range, Range] | None = None
    mesh: Mesh | None = None
    build: Callable[[Array, np.random.Generator], Mesh] | None = None
    built_share: float = 0.0


KINDS = {
    "chair": Kind("chair", "wood wood dark fabric", ((0.48, 0.64), (0.44, 0.6), (0.74, 1.05))),
    "office chair": Kind("chair", "dark dark fabric", ((0.55, 0.7), (0.55, 0.7), (0.8, 1.12))),
    "armchair": Kind("chair", UPHOLSTERY, ((0.68, 0.92), (0.66, 0.95), (0.75, 1.02))),
    "sofa": Kind("sofa", UPHOLSTERY, ((0.82, 1.05), (1.4, 2.5), (0.74, 0.98))),
    "bed": Kind("bed", "fabric fabric white wood", ((1.95, 2.3), (1.05, 2.0), (0.75, 1.3))),
    "table": Kind("table", WOODS, ((0.7, 1.15), (0.9, 2.1), (0.68, 0.8))),
    "low table": Kind("table", WOODS, ((0.5, 0.85), (0.75, 1.35), (0.38, 0.52))),
    "side table": Kind("table", WOODS, ((0.45, 0.7), (0.45, 0.75), (0.5, 0.72))),
    "desk": Kind("desk", WOODS, ((0.55, 0.85), (1.0, 1.9), (0.7, 0.82)), None, carpentry.desk, 0.35),
    "dresser": Kind("dresser", WOODS, ((0.42, 0.6), (0.7, 1.6), (0.78, 1.4)), None, carpentry.chest_of_drawers, 0.75),
    "night stand": Kind(
        "night stand", WOODS, ((0.38, 0.55), (0.42, 0.72), (0.52, 0.78)), None, carpentry.chest_of_drawers, 0.8
    ),
    "bookshelf": Kind("bookshelf", WOODS, ((0.28, 0.45), (0.6, 1.8), (0.9, 2.2)), None, carpentry.bookshelf, 0.92),
    "wardrobe": Kind("cabinet", WOODS),
    "tv stand": Kind("cabinet", WOODS, ((0.4, 0.55), (0.9, 1.6), (0.45, 0.75))),
    "lower cabinet": Kind("cabinet", WOODS, ((0.56, 0.64), (0.6, 1.6), (0.85, 0.93))),
    "upper cabinet": Kind("cabinet", WOODS, ((0.3, 0.38), (0.6, 1.4), (0.6, 0.9))),
    "vanity": Kind("cabinet", WOODS, ((0.48, 0.6), (0.6, 1.2), (0.85, 0.98))),
    "refrigerator": Kind("refrigerator", "white white dark", ((0.62, 0.85), (0.6, 0.92), (1.4, 1.88))),
    "toilet": Kind("toilet", "white", ((0.62, 0.78), (0.38, 0.5), (0.68, 0.85))),
    "bathtub": Kind("bathtub", "white", ((0.7, 0.85), (1.35, 1.75), (0.45, 0.65))),
    "television": Kind("television", "", ((0.1, 0.25), (0.7, 1.15), (0.5, 0.75))),
    "door": Kind("door", "white white wood", ((0.06, 0.1), (0.78, 0.98), (1.98, 2.1))),
    "window": Kind("window", "daylight", ((0.06, 0.12), (0.7, 1.9), (0.9, 1.5))),
    "curtain": Kind("curtain", "fabric white", ((0.08, 0.16), (0.5, 1.4), (1.8, 2.2))),
    "lamp": Kind("lamp", "", ((0.25, 0.35), (0.25, 0.35), (0.4, 0.65))),
    "computer": Kind("other prop"),
    "appliance": Kind("other furniture"),
    "small thing": Kind("other prop", "fabric white dark"),
    "floor thing": Kind("other prop", "fabric white dark"),
    "pillow": Kind("pillow", "fabric white", ((0.14, 0.24), (0.4, 0.7), (0.3, 0.45)), carpentry.CUSHION),
    "clothes": Kind("clothes", "fabric", ((0.25, 0.6), (0.25, 0.6), (0.06, 0.16)), carpentry.CUSHION),
    "paper": Kind("paper", "white white picture", ((0.2, 0.3), (0.2, 0.35), (0.004, 0.06)), BLOCK),
    "picture": Kind("picture", "picture picture white", ((0.015, 0.03), (0.25, 1.1), (0.25, 0.8)), BLOCK),
    "rug": Kind("floor mat", "fabric", ((0.8, 2.0), (1.2, 2.6), (0.008, 0.012)), BLOCK),
}
STREET_KINDS = {
    "car": Kind("car", "lacquer white dark dark", ((3.6, 4.8), (1.62, 1.9), (1.38, 1.64))),
    "bus": Kind("bus", "lacquer white", ((10, 12.5), (2.5, 2.7), (2.95, 3.4))),
    "person": Kind("person"),
    "tree": Kind("vegetation"),
    "hedge": Kind("vegetation", "grass"),
    "fence": Kind("fence", "dark wood white"),
    "pole": Kind("pole", "dark asphalt", ((0.08, 0.2), (0.08, 0.2), (3, 8)), BLOCK),
    "street thing": Kind("other prop"),
}
REPAINTED_SHARE = 0.8


class Workshop:
    def __init__(self, catalogue: Catalogue, random: np.random.Generator) -> None:
        self._catalogue, self._random = catalogue, random

    def __call__(self, name: str) -> Design:
        kind, random = KINDS.get(name) or STREET_KINDS[name], self._random
        size = None if kind.sizes is None else random.uniform(*np.transpose(kind.sizes))
        if kind.build and size is not None and random.random() < kind.built_share:
            mesh = kind.build(size, random)
        else:
            mesh = kind.mesh or self._catalogue.pick(name, random)
        repainted = kind.paints and (not mesh.credit or name == "window" or random.random() < REPAINTED_SHARE)
        paints = tuple(random_paint(kind.paints, random) for _ in range(random.integers(1, 3))) if repainted else ()
        return Design(kind.label, mesh, mesh.size * random.uniform(0.88, 1.15, 3) if size is None else size, paints)
