"""Type-I commonsense: how large things usually are (Yu et al., Table 1)."""

import math
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from scene_parsing_ros.geometry import Array
from scene_parsing_ros.typed_yaml import Strict


class LogNormal(NamedTuple):
    """A length's median in metres, and the standard deviation of its logarithm."""

    median: Annotated[float, Field(gt=0)]
    log_std: Annotated[float, Field(gt=0)]

    @property
    def upper(self) -> float:
        """Few are larger."""
        return self.median * math.exp(1.5 * self.log_std)

    def cost(self, length: Array) -> Array:
        """The negative log density of log(length), less its minimum."""
        return (np.log(length / self.median) / self.log_std) ** 2 / 2


class SizePrior(Strict):
    """A class's two horizontal sides and its height; whether it may rest on something, and may hang on a wall.

    What is not `solid` is an opening in a wall, and collides with nothing. It may overlap the classes that it
    `tucks_under`.
    """

    long: LogNormal
    short: LogNormal
    height: LogNormal
    stands: bool = True
    hangs: bool = False
    solid: bool = True
    tucks_under: tuple[str, ...] = ()
