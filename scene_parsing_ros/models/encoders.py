"""The frozen networks that can serve as the backbone. Each turns (B, H, W, 3) bytes into (B, tokens, channels)."""

from abc import abstractmethod
from typing import Any, ClassVar

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models import ResNet, resnet18, resnet50

from scene_parsing_ros.models.hub import DINOV2_SMALL, RESNET_18, RESNET_50, WEIGHTS_FILE, Pretrained

PATCH = 14  # pixels a token
FEATURE_STD = 3.5  # of DINOv2-S's normalised tokens, and so of every encoder's
IMAGENET_MEAN, IMAGENET_STD = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)


class Encoder(nn.Module):
    pretrained: ClassVar[Pretrained]
    channels: ClassVar[int]
    mean: Tensor
    std: Tensor

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network: Any = network
        self.register_buffer("mean", torch.tensor(IMAGENET_MEAN))
        self.register_buffer("std", torch.tensor(IMAGENET_STD))
        self.eval().requires_grad_(False)

    def forward(self, images: Tensor) -> Tensor:
        normalised = (images.to(self.mean.dtype) - self.mean) / self.std
        return torch.cat(self.features(normalised.permute(0, 3, 1, 2)), dim=2)

    @abstractmethod
    def features(self, images: Tensor) -> list[Tensor]:
        """The tokens of each layer that is kept."""


class Dinov2Small(Encoder):
    """The normalised patch tokens of two layers."""

    LAYERS = (9, 12)
    pretrained, channels = DINOV2_SMALL, 384 * len(LAYERS)

    def __init__(self) -> None:
        from transformers import Dinov2Model
        from transformers.utils import logging

        logging.disable_progress_bar()
        super().__init__(Dinov2Model.from_pretrained(self.pretrained.fetch()))

    def features(self, images: Tensor) -> list[Tensor]:
        tokens, kept = self.network.embeddings(images), []
        for number, layer in enumerate(self.network.encoder.layer, start=1):
            tokens = layer(tokens)
            if number in self.LAYERS:
                kept.append(self.network.layernorm(tokens[:, 1:]))
        return kept


class ResNet50(Encoder):
    """The last three stages, for the feature pyramid of the paper's Prim R-CNN."""

    pretrained, channels = RESNET_50, 512 + 1024 + 2048

    def __init__(self) -> None:
        super().__init__(_loaded(resnet50(), self.pretrained))

    def features(self, images: Tensor) -> list[Tensor]:
        return [_as_tokens(stage, images) for stage in _stages(self.network, images, 4)[1:]]


class CoarseAndFineResNet18(Encoder):
    """Factored3D's two encoders: three stages on the image, then four on a small copy of it."""

    FINE_CHANNELS, COARSE_CHANNELS = 256, 512
    COARSE_SIZE = (128, 160)
    pretrained, channels = RESNET_18, FINE_CHANNELS + COARSE_CHANNELS

    def __init__(self) -> None:
        super().__init__(_loaded(resnet18(), self.pretrained))

    def features(self, images: Tensor) -> list[Tensor]:
        small = functional.interpolate(functional.avg_pool2d(images, 2), self.COARSE_SIZE, mode="bilinear")
        fine, coarse = _stages(self.network, images, 3)[-1], _stages(self.network, small, 4)[-1]
        return [_as_tokens(fine, images), _as_tokens(coarse, images)]


def _loaded(network: ResNet, pretrained: Pretrained) -> ResNet:
    network.load_state_dict(load_file(pretrained.fetch() / WEIGHTS_FILE))
    return network


def _stages(network: ResNet, images: Tensor, count: int) -> list[Tensor]:
    stages = [network.maxpool(network.relu(network.bn1(network.conv1(images))))]
    for layer in (network.layer1, network.layer2, network.layer3, network.layer4)[:count]:
        stages.append(layer(stages[-1]))
    return stages[1:]


def _as_tokens(stage: Tensor, images: Tensor) -> Tensor:
    resampled = functional.interpolate(stage, (images.shape[2] // PATCH, images.shape[3] // PATCH), mode="bilinear")
    tokens = resampled.flatten(2).transpose(1, 2)
    return FEATURE_STD * functional.layer_norm(tokens, [int(tokens.shape[2])])


DEFAULT_ENCODER = "dinov2-small"
ENCODERS: dict[str, type[Dinov2Small | ResNet50 | CoarseAndFineResNet18]] = {
    DEFAULT_ENCODER: Dinov2Small,
    "resnet50": ResNet50,
    "resnet18": CoarseAndFineResNet18,
}
