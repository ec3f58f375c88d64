"""DETR's 2D boxes, which tell touching things apart when frames are labelled."""

import hashlib
from functools import cached_property
from typing import Any

import cv2
import numpy as np
import torch
from torchvision.ops import box_convert

from scene_parsing_ros.geometry import Array, Frame, Pixels
from scene_parsing_ros.models.devices import reduced_precision
from scene_parsing_ros.models.hub import DETR
from scene_parsing_ros.storage import cache_folder, replacing

MAX_SHORT_SIDE = 544
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
COCO_IDS = {"chair": 62, "sofa": 63, "bed": 65, "person": 1, "car": 3, "bus": 6, "truck": 8}


class InstanceDetector:
    """Runs DETR once per image; its answers are cached by the image's content."""

    def __init__(self, device: torch.device) -> None:
        self._device = device

    def boxes(self, frame: Frame, label: str, min_score: float) -> Array:
        """(N, 4) boxes of `label` as x1, y1, x2, y2 in pixels, the most confident first."""
        path = cache_folder("detr") / f"{hashlib.sha256(frame.image.tobytes()).hexdigest()}.npy"
        if not path.exists():
            with replacing(path) as scratch:
                np.save(scratch, self._detect(frame.image))
        rows = np.load(path)
        scores = rows[:, 4 + COCO_IDS[label]]
        order = np.argsort(-scores)
        return rows[order[scores[order] >= min_score], :4]

    @cached_property
    def _model(self) -> Any:
        from transformers import DetrForObjectDetection

        model: Any = DetrForObjectDetection.from_pretrained(DETR.fetch())
        return model.to(self._device, memory_format=torch.channels_last).eval()

    @torch.no_grad()
    def _detect(self, image: Pixels) -> Array:
        """One row a query: its box, then its probability of each COCO class."""
        height, width = image.shape[:2]
        zoom = min(MAX_SHORT_SIDE / min(height, width), 1)
        pixels = (cv2.resize(image, None, fx=zoom, fy=zoom) / 255 - MEAN) / STD
        with reduced_precision(self._device):
            output = self._model(torch.from_numpy(pixels).float().permute(2, 0, 1)[None].to(self._device))
        boxes = box_convert(output.pred_boxes[0].float().cpu(), "cxcywh", "xyxy") * torch.tensor([width, height] * 2)
        return torch.cat([boxes, output.logits[0].float().cpu().softmax(1)], 1).numpy()
