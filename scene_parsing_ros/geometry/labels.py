"""The names of things and surfaces."""

PAPER_LABELS = ("bed", "sofa", "chair", "refrigerator", "bathtub", "table", "desk")
INDOOR_LABELS = (
    *PAPER_LABELS,
    *("bookshelf", "dresser", "night stand", "toilet", "cabinet", "television", "door", "window"),
)
MOVING_LABELS = ("person", "car", "bus")
LABELS = (*INDOOR_LABELS, *MOVING_LABELS)

# Planes and pixels. Each pair is the name indoors and the name outdoors.
FLOOR_LABELS = ("floor", "ground")
WALL_LABELS = ("wall", "facade")
OUTDOOR_SURFACES = ("ground", "facade", "sky", "vegetation", "fence", "pole", "car", "bus")

# What public datasets call them: Omni3D's categories, then CamVid's pixel classes.
SYNONYMS = {
    "bookcase": "bookshelf",
    "couch": "sofa",
    "fridge": "refrigerator",
    "nightstand": "night stand",
    "tv": "television",
    "pedestrian": "person",
    "cyclist": "person",
    "road": "ground",
    "pavement": "ground",
    "building": "facade",
    "tree": "vegetation",
    "sign": "pole",
}


def our_label(name: str) -> str:
    """A name that is none of ours, in any spelling, stays as it is."""
    plain = name.lower().replace("_", " ")
    return SYNONYMS.get(plain, plain if plain in LABELS else name)


def region_label(surface: str) -> str:
    """Yu et al.'s geometric class for a class of pixels. What hangs flat on a wall faces as the wall does."""
    groups = {
        "ground": (*FLOOR_LABELS, "floor mat"),
        "sky": ("sky",),
        "ceiling": ("ceiling",),
        "oriented": (*WALL_LABELS, "door", "window", "picture", "whiteboard", "mirror", "blinds"),
        "porous": ("vegetation", "fence"),
    }
    return next((label for label, surfaces in groups.items() if surface in surfaces), "solid")
