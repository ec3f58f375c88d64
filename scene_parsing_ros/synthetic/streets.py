"""Streets in town and country, with traffic and people. The road runs along x, with its middle at y = 0."""

import math
from dataclasses import dataclass, replace

import numpy as np

from scene_parsing_ros.geometry import Plane
from scene_parsing_ros.synthetic.catalogue import Catalogue
from scene_parsing_ros.synthetic.materials import Paint, random_paint
from scene_parsing_ros.synthetic.meshes import BLOCK
from scene_parsing_ros.synthetic.room import Design, Room
from scene_parsing_ros.synthetic.workshop import Workshop

START, END = -20.0, 75.0  # of what is built and parked; cameras stand near x = 0
LANE = 3.1
PARKING_WIDTH = 2.1
KERB = 0.05


@dataclass(eq=False)
class Street(Room):
    """`kerb` and `frontage` are how far the pavements and the houses begin from the middle of the road."""

    kerb: float = 0.0
    frontage: float = 0.0

    def slab(self, label: str, paint: Paint, size: tuple[float, ...], x: float, y: float, top: float) -> None:
        self.pieces.append(Design(label, BLOCK, np.array(size), (paint,)).at(x, y, 0, top - size[2]))

    def place(self, design: Design, x: float, y: float, yaw: float) -> None:
        """Unless something is in the way."""
        piece = design.at(x, y, yaw)
        if not any(piece.footprint.intersects(other.footprint) for other in self.obstacles):
            self.put(piece)


def random_street(catalogue: Catalogue, random: np.random.Generator) -> Street:
    """The first piece is the sky, which shows wherever nothing is drawn."""
    built_up = float(random.choice([0.0, 0.55, 0.95], p=[0.15, 0.3, 0.55]))
    lanes, parking = int(random.choice([1, 2, 2, 2, 4])), bool(random.random() < 0.2 + 0.7 * built_up)
    kerb = lanes * LANE / 2 + parking * PARKING_WIDTH
    frontage = kerb + random.uniform(1.5, 4) + random.exponential(3 if built_up > 0.9 else 6)
    street, make = Street(np.zeros(3), random, kerb=kerb, frontage=frontage), Workshop(catalogue, random)
    street.pieces.append(Design("sky", BLOCK, np.ones(3)).at(0, 0, 0, -10))
    street.planes.append(Plane("ground", np.array([0.0, 0.0, 1.0]), 0.0))
    _pave(street, lanes, paved=built_up > 0)
    _build(street, built_up)
    _drive(street, make, lanes)
    for side in (-1, 1):
        if parking and random.random() < 0.85:
            _park(street, make, side)
        _plant(street, make, side, density=random.uniform(0, 0.05) + 0.14 * (1 - built_up) * random.random())
    _populate(street, make, crowd=random.exponential(9 * built_up + 1))
    return street


def _pave(street: Street, lanes: int, paved: bool) -> None:
    random, white = street.random, random_paint("white", street.random)
    street.slab(
        "ground", random_paint("grass paving asphalt" if paved else "grass", random), (500, 500, 1), 0, 0, -0.03
    )
    street.slab("ground", random_paint("asphalt asphalt asphalt paving", random), (500, 2 * street.kerb, 1), 0, 0, 0)
    paving, width = random_paint("paving paving asphalt", random), min(street.frontage - street.kerb, 4)
    for side in (-1, 1) if paved else ():
        street.slab("ground", paving, (500, width, 1), 0, side * (street.kerb + width / 2), KERB)
    for line in range(1, lanes) if random.random() < 0.75 else ():
        for x in np.arange(START, END, random.uniform(6, 10)):
            street.slab("ground", white, (3, 0.13, 0.02), x, (line - lanes / 2) * LANE, 0.01)


def _build(street: Street, built_up: float) -> None:
    """Rows of houses with gaps. Some rows run askew, and so have a Manhattan frame of their own."""
    random, storeys = street.random, street.random.uniform(1.2, 5)

    def house(x: float, y: float, length: float, yaw: float) -> None:
        size = np.array([length, 12, 3 * max(storeys * random.lognormal(0, 0.3), 1)])
        piece = street.put(Design("facade", BLOCK, size, (random_paint("facade", random),)).at(x, y, yaw))
        for normal in (*piece.cuboid.rotation.T[:2], *-piece.cuboid.rotation.T[:2]):
            offset = -float(normal @ piece.cuboid.center) - piece.cuboid.reach(normal)
            if not any(abs(p.offset - offset) < 0.01 and p.normal @ normal > 0.999 for p in street.planes):
                street.planes.append(Plane("facade", normal, offset))

    for side in (-1, 1):
        x, setback = START, random.exponential(2)
        turn = side * random.uniform(0.1, 0.7) * (random.random() < 0.2)
        while x < END + 30:
            length = random.uniform(8, 30)
            if random.random() < built_up:
                along, aside = x + length / 2 - START, street.frontage + setback + 6
                house(START + along * math.cos(turn), side * aside + along * math.sin(turn), length, turn)
            x += length + random.uniform(3, 20) * (random.random() < 0.3)
            setback = random.exponential(3) if random.random() < 0.25 else setback
    if random.random() < 0.5 * built_up:
        house(random.uniform(30, 70), random.normal(0, 6), random.uniform(15, 50), math.pi / 2 + random.normal(0, 0.3))


def _drive(street: Street, make: Workshop, lanes: int) -> None:
    random = street.random
    for _ in range(random.poisson(1.3 * lanes)):
        y = (random.integers(lanes) + 0.5 - lanes / 2) * LANE + random.normal(0, 0.3)
        yaw = random.uniform(0, 2 * math.pi) if random.random() < 0.15 else math.pi * (y > 0) + random.normal(0, 0.04)
        street.place(make("bus" if random.random() < 0.15 else "car"), 5 + 50 * random.random() ** 1.5, y, yaw)


def _park(street: Street, make: Workshop, side: int) -> None:
    """Nose to tail, or side by side."""
    random, x = street.random, street.random.uniform(-2, 8)
    angle, fullness = random.choice([0, 0, 0, 1.0, math.pi / 2]), random.uniform(0.25, 0.9)
    while x < 50:
        if random.random() < fullness:
            yaw = angle + math.pi * (random.random() < 0.5) + random.normal(0, 0.04)
            street.place(make("car"), x, side * (street.kerb - PARKING_WIDTH / 2 + 1.5 * math.sin(angle)), yaw)
        x += random.uniform(2.6, 3.4) if angle else random.uniform(5, 7)


def _plant(street: Street, make: Workshop, side: int, density: float) -> None:
    """`density` is of trees, a metre of road. Their crowns may overlap anything."""
    random = street.random
    for _ in range(random.poisson(density * (END - START))):
        y = side * (street.kerb + 1.5 + random.exponential(5))
        street.pieces.append(make("tree").at(random.uniform(START, END), y, random.uniform(0, math.pi)))
    if random.random() < 0.55:
        border = make(str(random.choice(["hedge", "fence"])))
        start, step = random.uniform(START, 20), border.size[1]
        for x in np.arange(start, start + random.uniform(8, 30), step):
            street.pieces.append(border.at(x, side * (street.frontage - 0.5), math.pi / 2))
    pole = make("pole")
    for x in np.arange(random.uniform(0, 20), END, random.uniform(12, 40)):
        street.place(replace(pole, size=pole.size * random.uniform(0.6, 1.2)), x, side * (street.kerb + 0.4), 0)


def _populate(street: Street, make: Workshop, crowd: float) -> None:
    random = street.random
    for kind in ["person"] * random.poisson(crowd) + ["street thing"] * random.poisson(5):
        on_road = kind == "person" and random.random() < 0.25
        y = random.uniform(0 if on_road else street.kerb, street.kerb + 3 * (not on_road)) * random.choice([-1, 1])
        street.place(make(kind), 1 + 30 * random.random() ** 1.7, y, random.uniform(0, 2 * math.pi))
