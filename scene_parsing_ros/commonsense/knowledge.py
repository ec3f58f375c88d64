"""The commonsense file: what ships with the package, and what a user adds to it."""

from pathlib import Path

from scene_parsing_ros.commonsense.priors import SizePrior
from scene_parsing_ros.typed_yaml import Strict, read_yaml, validated

SHIPPED = Path(__file__).with_name("commonsense.yaml")


class Knowledge(Strict):
    sizes: dict[str, SizePrior]

    def is_solid(self, label: str) -> bool:
        return label not in self.sizes or self.sizes[label].solid


def load_knowledge() -> Knowledge:
    return validated(Knowledge, read_yaml(SHIPPED), SHIPPED)
