"""The attribute parse graph, with its one energy."""

from dataclasses import dataclass, field

from scene_parsing_ros.commonsense.nodes import Attribute, Box, Node, Root, Wall
from scene_parsing_ros.commonsense.terms import Group, Term


@dataclass(eq=False)
class ParseGraph:
    """A root, terminals, and groups over them. `terms` has the evidence, the priors and every candidate group."""

    root: Root
    boxes: list[Box] = field(default_factory=list)
    walls: list[Wall] = field(default_factory=list)
    others: list[Node] = field(default_factory=list)  # lines, regions and Manhattan frames
    terms: list[Term] = field(default_factory=list)

    @property
    def nodes(self) -> list[Node]:
        return [self.root, *self.boxes, *self.walls, *self.others]

    @property
    def groups(self) -> list[Group]:
        return [term for term in self.terms if isinstance(term, Group)]

    @property
    def free(self) -> list[Attribute]:
        return [(node, index) for node in self.nodes for index, spread in enumerate(node.spread) if spread]

    def energy(self) -> float:
        """The negative log posterior, up to a constant."""
        return sum(term.energy() for term in self.terms if term.active)
