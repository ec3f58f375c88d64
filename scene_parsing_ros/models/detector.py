"""Prim R-CNN's 2D half: feature pyramid, region proposals and box head, from torchvision's parts."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.faster_rcnn import FastRCNNPredictor, TwoMLPHead
from torchvision.models.detection.image_list import ImageList
from torchvision.models.detection.roi_heads import RoIHeads
from torchvision.models.detection.rpn import RegionProposalNetwork, RPNHead
from torchvision.ops import FeaturePyramidNetwork, MultiScaleRoIAlign, batched_nms, box_iou, clip_boxes_to_image, nms

from scene_parsing_ros.models.devices import full_precision
from scene_parsing_ros.models.trunk import WIDTH

# 2D boxes are in units of which a token has 16 a side, because torchvision's poolers assume power-of-two strides.
TOKEN_SIDE = 16
PYRAMID_WIDTH = 96
LEVELS = ("fine", "middle", "coarse")
ANCHOR_SIZES = ((40, 72), (110, 170), (250, 380))
ANCHOR_RATIOS = (0.45, 1.0, 2.2)
POOLED_SIDE = 5
BOX_WIDTH = 320
TRAINING_PROPOSALS, PROPOSALS = 64, 128
MIN_PROBABILITY = 0.03
MAX_REGIONS = 40
SAME_CLASS_OVERLAP = 0.6
ANY_CLASS_OVERLAP = 0.8
VOTING_OVERLAP = 0.6

Pyramid = dict[str, Tensor]


@dataclass(frozen=True)
class Regions:
    """2D boxes with a class each, counted from 0, and the index of their image in the batch."""

    images: Tensor
    boxes: Tensor
    classes: Tensor

    @classmethod
    def of_one_image(cls, boxes: Tensor, classes: Tensor) -> "Regions":
        return cls(torch.zeros_like(classes), boxes, classes)

    @property
    def rois(self) -> Tensor:
        """As torchvision's poolers take them."""
        return torch.cat([self.images[:, None], self.boxes], 1)


class _SinglePrecisionHead(RPNHead):
    """Boxes are decoded in the head's output type, and bfloat16 would round them to 2 pixels."""

    def forward(self, x: list[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
        logits, deltas = super().forward(x)
        return [level.float() for level in logits], [level.float() for level in deltas]


class Detector(nn.Module):
    def __init__(self, *, classes: int) -> None:
        super().__init__()
        self.fpn = FeaturePyramidNetwork([WIDTH] * len(LEVELS), PYRAMID_WIDTH)
        self.rpn = RegionProposalNetwork(
            AnchorGenerator(ANCHOR_SIZES, (ANCHOR_RATIOS,) * len(LEVELS)),
            _SinglePrecisionHead(PYRAMID_WIDTH, len(ANCHOR_SIZES[0]) * len(ANCHOR_RATIOS)),
            fg_iou_thresh=0.6,
            bg_iou_thresh=0.3,
            batch_size_per_image=192,
            positive_fraction=0.4,
            pre_nms_top_n={"training": 120, "testing": 200},
            post_nms_top_n={"training": TRAINING_PROPOSALS, "testing": PROPOSALS},
            nms_thresh=0.65,
        )
        self.heads = RoIHeads(
            MultiScaleRoIAlign(list(LEVELS), POOLED_SIDE, sampling_ratio=1, canonical_scale=160),
            TwoMLPHead(PYRAMID_WIDTH * POOLED_SIDE**2, BOX_WIDTH),
            FastRCNNPredictor(BOX_WIDTH, classes + 1),
            fg_iou_thresh=0.5,
            bg_iou_thresh=0.5,
            batch_size_per_image=40,
            positive_fraction=0.4,
            bbox_reg_weights=None,
            score_thresh=MIN_PROBABILITY,
            nms_thresh=SAME_CLASS_OVERLAP,
            detections_per_img=MAX_REGIONS,
        )

    def pyramid(self, tokens: Tensor) -> Pyramid:
        fine = tokens.permute(0, 3, 1, 2)
        middle = functional.avg_pool2d(fine, 2, ceil_mode=True)
        coarse = functional.avg_pool2d(middle, 2, ceil_mode=True)
        return dict(self.fpn(dict(zip(LEVELS, (fine, middle, coarse), strict=True))))

    def propose(
        self, pyramid: Pyramid, true_boxes: list[Tensor] | None = None
    ) -> tuple[list[Tensor], dict[str, Tensor]]:
        """Each image's proposals and, in training, the proposal network's losses."""
        count, size = len(pyramid["fine"]), image_size(pyramid)
        images = ImageList(torch.empty(count, 0, *size), [size] * count)
        targets = None if true_boxes is None else [{"boxes": boxes} for boxes in true_boxes]
        proposals, losses = self.rpn(images, {name: level.float() for name, level in pyramid.items()}, targets)
        return proposals, losses

    def classify(self, pyramid: Pyramid, proposals: list[Tensor]) -> tuple[Tensor, Tensor]:
        """Class logits, background first, and each class's correction to the box."""
        with full_precision(proposals[0].device):
            levels = {name: level.float() for name, level in pyramid.items()}
            pooled = self.heads.box_roi_pool(levels, proposals, [image_size(pyramid)] * len(proposals))
        logits, deltas = self.heads.box_predictor(self.heads.box_head(pooled))
        return logits.float(), deltas.float()

    def detect(self, pyramid: Pyramid) -> tuple[Regions, Tensor]:
        """One image's regions and their probabilities. Each has only its likeliest class, so no hedged copies."""
        proposals, _ = self.propose(pyramid)
        logits, deltas = self.classify(pyramid, proposals)
        probabilities = logits.softmax(1)
        scores, classes = probabilities[:, 1:].max(1)
        boxes = self.heads.box_coder.decode(deltas, proposals)[torch.arange(len(classes)), classes + 1]
        boxes = clip_boxes_to_image(boxes, image_size(pyramid))
        kept = ((scores > MIN_PROBABILITY) & ((boxes[:, 2:] - boxes[:, :2]).amin(1) > 2)).nonzero()[:, 0]
        kept = kept[batched_nms(boxes[kept], scores[kept], classes[kept], SAME_CLASS_OVERLAP)]
        kept = kept[nms(boxes[kept], scores[kept], ANY_CLASS_OVERLAP)][:MAX_REGIONS]
        # Each kept box becomes the mean of those that it overlaps, which is steadier than any one of them.
        votes = (box_iou(boxes[kept], boxes) > VOTING_OVERLAP) * (1 - probabilities[:, 0])
        voted = functional.normalize(votes, p=1, dim=1) @ boxes
        return Regions.of_one_image(voted, classes[kept]), scores[kept]


def image_size(pyramid: Pyramid) -> tuple[int, int]:
    rows, columns = pyramid["fine"].shape[2:]
    return rows * TOKEN_SIDE, columns * TOKEN_SIDE
