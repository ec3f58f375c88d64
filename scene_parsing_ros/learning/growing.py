"""Trained heads with room for more classes."""

from collections.abc import Sequence

import torch
from torch import Tensor

from scene_parsing_ros.models.heads import Heads
from scene_parsing_ros.models.observation import CELLS_PER_TOKEN

NEW_CLASS_LOGIT = -4.0  # so that a new class is not seen everywhere at first


@torch.no_grad()
def grown(old: Heads, labels: Sequence[str], surface_labels: Sequence[str]) -> Heads:
    """What `old` knows of a class goes with its name. Other classes start afresh."""
    new = Heads(labels=labels, surface_labels=surface_labels, backbone=old.backbone)
    predictor, cells = "prim_rcnn.detector.heads.box_predictor.", CELLS_PER_TOKEN**2
    state = new.state_dict()
    for name, tensor in old.state_dict().items():
        if name.endswith(("cls_score.bias", "surfaces.classes.bias")):
            state[name].fill_(NEW_CLASS_LOGIT)
        if name.startswith("surfaces.classes."):
            _copy_rows(tensor, old.surface_labels, state[name], surface_labels, cells)
        elif name.startswith(predictor):
            _copy_rows(tensor, ("", *old.labels), state[name], ("", *labels))
        elif ".own." in name or ".embedding." in name:
            _copy_rows(tensor, old.labels, state[name], labels)
        else:
            state[name].copy_(tensor)
    return new


def _copy_rows(source: Tensor, names: Sequence[str], target: Tensor, wanted: Sequence[str], groups: int = 1) -> None:
    """The rows run by group, then by class."""
    source, target = source.view(groups, len(names), -1), target.view(groups, len(wanted), -1)
    for index, name in enumerate(wanted):
        if name in names:
            target[:, index] = source[:, names.index(name)]
