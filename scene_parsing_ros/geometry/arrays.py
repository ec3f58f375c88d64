"""Array types, and normalising."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Mask = NDArray[np.bool_]
Pixels = NDArray[Any]  # (height, width, 3) uint8, RGB


def unit(vectors: ArrayLike) -> Array:
    """Vectors along the last axis, scaled to length 1. Zero stays zero."""
    values = np.asarray(vectors, float)
    return values / np.maximum(np.linalg.norm(values, axis=-1, keepdims=True), 1e-12)
