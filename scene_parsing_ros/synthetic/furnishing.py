"""Rooms arranged as people arrange them."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from scene_parsing_ros.geometry import Plane
from scene_parsing_ros.synthetic.catalogue import Catalogue
from scene_parsing_ros.synthetic.materials import random_paint
from scene_parsing_ros.synthetic.meshes import BLOCK
from scene_parsing_ros.synthetic.room import Design, Piece, Room
from scene_parsing_ros.synthetic.workshop import Workshop

SHELL_THICKNESS = 0.1
CLUTTERED = ("table", "desk", "dresser", "night stand", "cabinet", "bookshelf", "refrigerator")


def empty_room(low: float, high: float, random: np.random.Generator, tiled: bool = False) -> Room:
    """Floor, ceiling and four walls, between `low` and `high` metres a side; sometimes with a corner built out."""
    room = Room(np.array([*random.uniform(low, high, 2), random.uniform(2.35, 3.0)]), random)
    wall = random_paint("tiles wall" if tiled else "wall white", random)
    floor = random_paint("tiles" if tiled else "planks planks carpet carpet tiles", random)
    faces = [("floor", floor, 2, 1), ("ceiling", random_paint("white", random), 2, -1)]
    faces += [("wall", wall, axis, side) for axis in (0, 1) for side in (1, -1)]
    for label, paint, axis, side in faces:
        normal, size = side * np.eye(3)[axis], room.size + SHELL_THICKNESS
        size[axis] = SHELL_THICKNESS
        x, y, z = room.size / 2 - normal * (room.size[axis] + SHELL_THICKNESS) / 2
        room.pieces.append(Design(label, BLOCK, size, (paint,)).at(x, y, 0, z - size[2] / 2))
        room.planes.append(Plane(label, normal, 0.0 if side > 0 else room.size[axis]))
    if random.random() < 0.4:
        size, sides = np.array([*room.size[:2] * random.uniform(0.1, 0.3, 2), room.size[2]]), random.choice([-1, 1], 2)
        center = room.size[:2] / 2 + sides * (room.size - size)[:2] / 2
        room.add(Design("wall", BLOCK, size, (wall,)).at(center[0], center[1], 0))
        room.planes += [Plane("wall", -sides[i] * np.eye(3)[i], sides[i] * center[i] - size[i] / 2) for i in (0, 1)]
    return room


def furnished_room(catalogue: Catalogue, random: np.random.Generator) -> Room:
    arrange, low, high, _ = ROOM_TYPES[random.choice(len(ROOM_TYPES), p=[share for *_, share in ROOM_TYPES])]
    room, make = empty_room(low, high, random, tiled=arrange is _bathroom), Workshop(catalogue, random)
    room.against_wall(make("door"), gap=0)
    arrange(room, make)
    _decorate(room, make)
    return room


def _some(room: Room, make: Workshop, chances: dict[str, float]) -> None:
    """Pieces along the walls; a chance above 1 may give several."""
    for kind, chance in chances.items():
        for _ in range(int(chance + room.random.random())):
            piece = room.against_wall(make(kind))
            if piece and kind == "desk":
                _seat(room, make(str(room.random.choice(["office chair", "chair"]))), piece, 0, 0.1)
                room.on_top(make("computer"), piece)
            elif piece and kind == "tv stand":
                screen = make("television")
                room.add(screen.beside(piece, 0, 0, room.random.normal(0, 0.1), piece.levels[1]))
            elif piece and kind == "sofa":
                _around_sofa(room, make, piece)


def _seat(room: Room, chair: Design, table: Piece, quarter: int, along: float) -> None:
    """A chair that faces one side of a table, tucked in or pulled out."""
    pull, angle = room.random.uniform(-0.2, 0.35), quarter * math.pi / 2
    out = table.cuboid.size[quarter % 2] / 2 + 0.1 + pull
    ahead, left = out * math.cos(angle) - along * math.sin(angle), out * math.sin(angle) + along * math.cos(angle)
    room.add(
        chair.beside(table, ahead, left, angle + math.pi + room.random.normal(0, 0.08 + max(pull, 0))), under=table
    )


def _flank(room: Room, design: Design, piece: Piece, side: int) -> Piece | None:
    """Beside a piece, with their backs in line."""
    ahead = (design.size[0] - piece.cuboid.size[0]) / 2
    gap = 0.002 if design.label == "cabinet" else room.random.uniform(0.02, 0.15)
    left = side * ((design.size[1] + piece.cuboid.size[1]) / 2 + gap)
    return room.add(design.beside(piece, ahead, left, elevation=piece.levels[0]))


def _pillows(room: Room, make: Workshop, piece: Piece, behind: float, level: float) -> None:
    for _ in range(room.random.integers(4)):
        left = room.random.uniform(-0.5, 0.5) * (piece.cuboid.size[1] - 0.7)
        pillow = make("pillow").beside(
            piece, behind - piece.cuboid.size[0] / 2, left, room.random.normal(0, 0.2), level
        )
        room.pieces.append(pillow)


def _around_sofa(room: Room, make: Workshop, sofa: Piece) -> None:
    _pillows(room, make, sofa, 0.4, 0.42)
    if room.random.random() < 0.65:
        room.add(make("low table").beside(sofa, sofa.cuboid.size[0] / 2 + room.random.uniform(0.65, 1.0), 0))
    if room.random.random() < 0.4 and (
        table := _flank(room, make("side table"), sofa, int(room.random.choice([-1, 1])))
    ):
        room.on_top(make("lamp"), table)


def _table_with_chairs(room: Room, chair: Design, design: Design) -> None:
    if table := room.anywhere(design, margin=1.2, squared=0.85):
        for quarter in range(4):
            length = design.size[1 - quarter % 2]
            count = max(int(length / 0.62), 1)
            for seat in range(count):
                if room.random.random() < (0.5 if quarter % 2 else 0.85):
                    _seat(room, chair, table, quarter, length * ((seat + 0.5) / count - 0.5))


def _bedroom(room: Room, make: Workshop) -> None:
    if bed := room.against_wall(make("bed")):
        _pillows(room, make, bed, 0.3, 0.55 * bed.cuboid.size[2])
        stand = make("night stand")
        for side in (-1, 1):
            if room.random.random() < 0.75 and (placed := _flank(room, stand, bed, side)):
                room.on_top(make(str(room.random.choice(["lamp", "lamp", "small thing"]))), placed)
    _some(
        room,
        make,
        {"dresser": 1.1, "desk": 0.45, "bookshelf": 0.45, "wardrobe": 0.3, "armchair": 0.2, "tv stand": 0.15},
    )


def _living_room(room: Room, make: Workshop) -> None:
    _some(room, make, {"sofa": 1.3, "tv stand": 0.6, "bookshelf": 0.9, "appliance": 0.2, "desk": 0.2})
    if room.random.random() < 0.3 and (sofa := room.anywhere(make("sofa"), margin=1.2, squared=0.9)):
        _around_sofa(room, make, sofa)
    for _ in range(room.random.integers(3)):
        room.anywhere(make("armchair"), squared=0.3)
    if room.random.random() < 0.3:
        _table_with_chairs(room, make("chair"), make("table"))


def _dining_room(room: Room, make: Workshop) -> None:
    chair, table = make("chair"), make("table")
    for _ in range(max(int(room.size[0] * room.size[1] / 11), 1)):
        _table_with_chairs(room, chair, table)
    _some(room, make, {"wardrobe": 0.5, "bookshelf": 0.5, "chair": 0.8, "lower cabinet": 0.5})


def _office(room: Room, make: Workshop) -> None:
    _some(room, make, {"desk": 2.0, "bookshelf": 1.3, "wardrobe": 0.5, "chair": 0.6, "sofa": 0.1})
    if room.random.random() < 0.5 and (desk := room.anywhere(make("desk"), margin=1.1, squared=0.9)):
        _seat(room, make("office chair"), desk, 0, 0)
        room.on_top(make("computer"), desk)
    room.anywhere(make("office chair"))


def _kitchen(room: Room, make: Workshop) -> None:
    _some(room, make, {"refrigerator": 1.0, "appliance": 0.8})
    lower = make("lower cabinet")
    upper = replace(make("upper cabinet"), paints=lower.paints)
    for _ in range(3):
        if placed := room.against_wall(lower, gap=0):
            room.add(upper.beside(placed, (upper.size[0] - lower.size[0]) / 2, 0, elevation=1.42))
    if room.random.random() < 0.5:
        _table_with_chairs(room, make("chair"), make("table"))


def _bathroom(room: Room, make: Workshop) -> None:
    _some(room, make, {"bathtub": 0.85, "toilet": 1.0, "vanity": 0.9})


def _decorate(room: Room, make: Workshop) -> None:
    random, mess = room.random, room.random.uniform(0.2, 1.5)
    for kind, most, elevations in (("window", 2, (0.7, 1.0)), ("picture", 6, (1.1, 1.6)), ("curtain", 1, (0.05, 0.1))):
        for _ in range(random.integers(most + 1)):
            room.against_wall(make(kind), random.uniform(*elevations), gap=0)
    if random.random() < 0.4:
        x, y = room.size[:2] * random.uniform(0.4, 0.6, 2)
        room.pieces.append(make("rug").at(x, y, 0))
    for piece in list(room.obstacles):
        if piece.cuboid.label in CLUTTERED:
            count = mess * (6 if piece.cuboid.label == "desk" else 2.5) * piece.cuboid.size[1]
            for _ in range(random.poisson(count)):
                room.on_top(make(str(random.choice(["small thing", "paper"]))), piece)
        elif piece.cuboid.label == "bed":
            for _ in range(random.poisson(mess)):
                room.on_top(make("clothes"), piece, level=0.55 * piece.cuboid.size[2])
    for _ in range(random.poisson(mess * room.size[0] * room.size[1] / 6)):
        (room.against_wall if random.random() < 0.6 else room.anywhere)(make("floor thing"))


# How to furnish it, its least and greatest side, and its share of all rooms.
ROOM_TYPES: list[tuple[Callable[[Room, Workshop], None], float, float, float]] = [
    (_bedroom, 3.2, 5.2, 0.27),
    (_living_room, 3.8, 6.8, 0.21),
    (_dining_room, 3.5, 7.5, 0.16),
    (_office, 3.0, 6.0, 0.19),
    (_kitchen, 3.0, 5.2, 0.08),
    (_bathroom, 2.1, 3.4, 0.09),
]
