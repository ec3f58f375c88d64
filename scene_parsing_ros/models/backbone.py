"""The frozen encoder, and the grid of tokens that the heads work on."""

import math

import cv2
import torch
from torch import Tensor
from torch.nn import functional

from scene_parsing_ros.geometry import Pixels
from scene_parsing_ros.models.encoders import DEFAULT_ENCODER, PATCH
from scene_parsing_ros.models.runtimes import on_cpu, on_cuda
from scene_parsing_ros.settings import DEFAULT_PATCHES, Precision

TOKENS = 32 * 24  # of the heads' grid
MIN_TOKENS_A_SIDE = 8
WIDESCREEN, MAX_WIDENING = 16 / 9, 2.0


def token_grid(width: int, height: int, tokens: int = TOKENS) -> tuple[int, int]:
    """Columns and rows of about so many tokens, in the image's own aspect ratio.

    An image that is wider than 16:9 gets more, or its distant cars would be smaller than a token.
    """
    tokens = round(tokens * min(max(width / height / WIDESCREEN, 1), MAX_WIDENING) ** 1.5)
    rows = round(math.sqrt(tokens * height / width))
    rows = min(max(rows, MIN_TOKENS_A_SIDE), tokens // MIN_TOKENS_A_SIDE)
    return round(tokens / rows), rows


def fit_to_tokens(image: Pixels, tokens: int = TOKENS) -> Pixels:
    """The image with one of the backbone's patches to a token."""
    columns, rows = token_grid(image.shape[1], image.shape[0], tokens)
    size = (columns * PATCH, rows * PATCH)
    # Area averaging is quick only for whole factors, and bilinear aliases only beyond a factor of two.
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2), interpolation=cv2.INTER_AREA)
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


class Backbone:
    """Image in, (1, channels, rows, columns) features out. `name` is one of `ENCODERS`.

    Time grows with the `patches` that the encoder sees. Its features are stretched to the heads' grid, which is fixed.
    """

    def __init__(
        self,
        device: torch.device,
        name: str = DEFAULT_ENCODER,
        patches: int = DEFAULT_PATCHES,
        precision: Precision = "reduced",
    ) -> None:
        self.name, self.patches, self.precision = name, patches, precision
        self._run = on_cuda(name, precision, device) if device.type == "cuda" else on_cpu(name, precision)

    def __call__(self, image: Pixels) -> Tensor:
        return self.encode(image, self.patches)

    def encode(self, image: Pixels, patches: int) -> Tensor:
        fitted, (columns, rows) = fit_to_tokens(image, patches), token_grid(image.shape[1], image.shape[0])
        tokens = self._run(fitted[None]).reshape(1, fitted.shape[0] // PATCH, fitted.shape[1] // PATCH, -1)
        return functional.interpolate(tokens.permute(0, 3, 1, 2), (rows, columns), mode="bilinear")
