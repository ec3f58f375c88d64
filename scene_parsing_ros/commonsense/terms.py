"""The energy is a sum of terms, each half a sum of squared residuals."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

from scene_parsing_ros.commonsense.nodes import Attribute, Node

HOLDS_WITHIN = 3.0  # tolerances


class Term(ABC):
    """`reads` lists every attribute that the residuals depend on."""

    reward = 0.0
    active = True
    one_sided = False  # whether it is an inequality, with no slope while its residuals are zero

    def __init__(self, reads: list[Attribute]) -> None:
        self.reads = [(node, index) for node, index in reads if node.spread[index]]

    @abstractmethod
    def residuals(self) -> Sequence[float]:
        """In standard deviations."""

    def energy(self) -> float:
        return math.hypot(*self.residuals()) ** 2 / 2 - self.reward


class Relation(Term):
    """Type-II commonsense that must hold."""

    def __init__(self, name: str, members: Sequence[Node], tolerance: float, reads: list[Attribute]) -> None:
        super().__init__(reads)
        self.name, self.members, self.tolerance = name, members, tolerance

    def holds(self) -> bool:
        return math.hypot(*self.residuals()) < HOLDS_WITHIN


class Group(Relation):
    """Type-II commonsense that may hold: a nonterminal node, which is in the graph while `active`.

    There it lowers the energy by `reward`, Yu's constant C of equation 4, less its residuals.
    """

    active = False

    def holds(self) -> bool:
        return self.active and self.energy() < 0

    def handed_down(self) -> dict[int, float]:
        """The values that the group implies for its first member's attributes. They depend on none of those."""
        return {}


def softened(residual: float) -> float:
    """The same near zero and logarithmic far out, so that one outlier cannot drag a scene along."""
    return 2 * math.asinh(residual / 2)
