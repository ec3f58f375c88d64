"""What tracks of cuboids and of planes share: a fused estimate, and the evidence that the thing is there."""

import math
from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from scene_parsing_ros.geometry import Array, Cuboid, Plane
from scene_parsing_ros.tracking.view import View

Shape = TypeVar("Shape", Cuboid, Plane)

CONFIRMING_HITS = 3
MEMORY = 0.97  # of an observation's weight that each later one leaves, so that a nudged chair is followed
CREDIT_PER_SECOND_SEEN = 3.0
MAX_CREDIT = 2.5  # seconds for which a well-known thing may be missing from plain view
RANGE_MARGIN = 1.3  # from further off than this many times its furthest sighting, a miss says nothing


class WeightedMean:
    """A mean by inverse variance, which slowly forgets."""

    def __init__(self, first: Array) -> None:
        self.value, self.weight, self.count = first, 0.0, 0.0

    def add(self, values: Array, std: float) -> None:
        self.weight, self.count = MEMORY * self.weight + std**-2, MEMORY * self.count + 1
        self.value = self.value + (values - self.value) * std**-2 / self.weight

    @property
    def typical_std(self) -> float:
        """Of one observation."""
        return float(self.count / self.weight) ** 0.5


class Track(ABC, Generic[Shape]):
    """`credit` is the seconds for which it may still be looked at without being found."""

    shape: Shape
    lifetime_ns = math.inf  # without a sighting

    def __init__(self, id_: str) -> None:
        self.id = id_
        self.hits, self.credit, self.seen_ns = 0, 0.0, 0
        self._furthest = 0.0

    @property
    def confirmed(self) -> bool:
        return self.hits >= CONFIRMING_HITS

    def advance(self, seconds: float) -> None:
        """Most things stand still."""

    def hit(self, seen: Shape, view: View, stamp_ns: int, seconds: float) -> None:
        self._absorb(seen, view)
        self.hits, self.seen_ns = self.hits + 1, stamp_ns
        self.credit = min(self.credit + CREDIT_PER_SECOND_SEEN * seconds, MAX_CREDIT)
        self._furthest = max(self._furthest, view.range_of(self.middle))

    def miss(self, view: View, seconds: float) -> None:
        if view.range_of(self.middle) < RANGE_MARGIN * self._furthest and self._in_plain_view(view):
            self.credit -= seconds

    @property
    @abstractmethod
    def middle(self) -> Array: ...

    @abstractmethod
    def mismatch(self, seen: Shape, view: View) -> float:
        """Below 1 if what was seen may be this."""

    @abstractmethod
    def repeats(self, other: Shape, view: View) -> bool:
        """Whether another track's shape is this same thing."""

    @abstractmethod
    def _absorb(self, seen: Shape, view: View) -> None:
        """Bring `shape` up to date."""

    @abstractmethod
    def _in_plain_view(self, view: View) -> bool: ...
