"""The commonsense file: what ships with the package, and what a user adds to it."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, model_validator

from scene_parsing_ros.commonsense.priors import SizePrior
from scene_parsing_ros.typed_yaml import Strict, read_yaml, validated

SHIPPED = Path(__file__).with_name("commonsense.yaml")
BACKGROUND = ("line", "planar", "texture")
Kind = Literal[
    "aligned",
    "against",
    "equal size",
    "parallel",
    "orthogonal",
    "collinear",
    "coplanar",
    "contact",
    "equal length",
    "equal width",
    "equal height",
    "longer than tall",
]
# For each kind: what may be first, and what second. Those that are not listed are between cuboids.
ANYTHING = {"cuboid", "wall", *BACKGROUND}
MEMBERS = {
    "aligned": ({"cuboid", "wall"}, {"cuboid", "wall"}),
    "against": ({"cuboid"}, {"wall"}),
    "parallel": (ANYTHING, ANYTHING),
    "orthogonal": (ANYTHING, ANYTHING),
    "collinear": ({"line"}, {"line"}),
    "coplanar": ({"line", "planar"}, {"planar", "wall"}),
    "contact": ({"cuboid", "texture"}, {"planar", "texture"}),
}


class Rule(Strict):
    """A relation that may hold between a thing with one of the `first` labels and a nearby one of the `second`."""

    kind: Kind
    first: tuple[str, ...]
    second: tuple[str, ...]
    tolerance: float = Field(gt=0)
    reward: float = Field(default=2.0, ge=0)
    reach: float = Field(default=1.0, ge=0)

    @model_validator(mode="after")
    def _kind_suits_the_labels(self) -> "Rule":
        for side, allowed in zip(("first", "second"), MEMBERS.get(self.kind, ({"cuboid"},) * 2), strict=True):
            if not {label if label in ANYTHING else "cuboid" for label in getattr(self, side)} <= allowed:
                raise ValueError(f"`{self.kind}` takes only these as `{side}`: {', '.join(sorted(allowed))}")
        return self


class Tolerances(Strict):
    """Of the relations that must hold: radians for `upright`, metres for the rest."""

    upright: float = Field(gt=0)
    stands_on: float = Field(gt=0)
    hangs_on: float = Field(gt=0)
    no_penetration: float = Field(gt=0)


class Knowledge(Strict):
    sizes: dict[str, SizePrior]
    size_weight: float = Field(ge=0)
    physics: Tolerances
    relations: dict[str, Rule]

    @model_validator(mode="after")
    def _labels_are_known(self) -> "Knowledge":
        used = {label for rule in self.relations.values() for label in rule.first + rule.second}
        used |= {label for prior in self.sizes.values() for label in prior.tucks_under}
        if unknown := sorted(used - {"wall", *BACKGROUND, *self.sizes}):
            raise ValueError(f"{', '.join(unknown)} must be among the labels under `sizes`")
        return self

    def is_solid(self, label: str) -> bool:
        return label not in self.sizes or self.sizes[label].solid


def load_knowledge(additions: Path | None = None) -> Knowledge:
    """The shipped file, overlaid key by key with the user's."""
    values = _overlaid(read_yaml(SHIPPED), read_yaml(additions) if additions else {})
    return validated(Knowledge, values, additions or SHIPPED)


def _overlaid(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _overlaid(base.get(key), value) for key, value in changes.items()}
