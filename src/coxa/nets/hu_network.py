"""Hu's network, from torchvision's parts. It keeps one box of each structure."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models.detection import FasterRCNN, faster_rcnn, mask_rcnn, roi_heads
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.image_list import ImageList
from torchvision.ops import MultiScaleRoIAlign, masks_to_boxes, roi_align

from coxa.nets import hu_losses
from coxa.nets.pyramid import STRIDES, Pyramid

_SIDE = 28  # of a region's mask
_MARGIN = 0.015  # of the image's width, around a box, so that its landmark lies inside
_SPOT = 0.015  # likewise, a drawn landmark's radius
_MIN_SCORE = 0.3
_ASPECTS = (0.15, 0.5, 1.0, 2.0)  # the ilium is long and flat
Features = dict[str, Tensor]


class HuNetwork(nn.Module):
    """Gives logits on the whole image, as other segmenters do: masks, and then landmarks' spots."""

    def __init__(
        self, pyramid: Pyramid, masks: int, outputs: int, proposals: int, weights: tuple[float, ...]
    ) -> None:
        super().__init__()
        self.pyramid, self.masks, self.spots, self.weights = (
            pyramid,
            masks,
            outputs - masks,
            weights,
        )
        width, levels = pyramid.out_channels, [str(level) for level in range(len(STRIDES))]
        detector = FasterRCNN(
            pyramid,
            rpn_anchor_generator=AnchorGenerator(
                tuple((3 * stride, 4.5 * stride) for stride in STRIDES), (_ASPECTS,) * len(STRIDES)
            ),
            box_roi_pool=MultiScaleRoIAlign(levels, 7, 2),
            box_head=faster_rcnn.TwoMLPHead(width * 7**2, 4 * width),
            box_predictor=faster_rcnn.FastRCNNPredictor(4 * width, masks + 1),
            box_batch_size_per_image=proposals,
            rpn_pre_nms_top_n_train=2 * proposals,
            rpn_pre_nms_top_n_test=2 * proposals,
            rpn_post_nms_top_n_train=2 * proposals,
            rpn_post_nms_top_n_test=2 * proposals,
        )
        self.rpn, self.boxes = detector.rpn, detector.roi_heads
        self.pool = MultiScaleRoIAlign(levels, _SIDE // 2, 2)
        self.mask_branch = _branch(width, masks)
        self.landmark_branch = _branch(width, self.spots) if self.spots else None

    def forward(self, images: Tensor) -> Tensor:
        features, sizes = self._features(images)
        proposals, _ = self.rpn(ImageList(images, sizes), features)
        logits, offsets = self._classify(features, proposals, sizes)
        counts, each = [len(own) for own in proposals], torch.arange(self.masks)
        if torch.jit.is_tracing():  # an exported network takes one image
            counts = []
        moved = self.boxes.box_coder.decode(offsets, proposals)[:, 1:]
        scores, boxes = [], []
        for own_scores, own_boxes in zip(
            *(_split(values, counts) for values in (logits.softmax(1)[:, 1:], moved)), strict=True
        ):
            score, best = own_scores.max(dim=0)
            scores.append(score)
            boxes.append(own_boxes[best, each])
        maps = self._maps(features, boxes, sizes).split(self.masks)
        drawn = [self._draw(*own, sizes[0]) for own in zip(maps, boxes, scores, strict=True)]
        return torch.stack(drawn).logit(1e-4)

    def loss(self, images: Tensor, targets: Tensor, known: Tensor) -> Tensor:
        features, sizes = self._features(images)
        truths = [self._truth(own) for own in targets]
        with torch.autocast(images.device.type, enabled=False):  # boxes need all their digits
            proposals, losses = self.rpn(ImageList(images, sizes), features, truths)
            proposals, _, labels, offsets = self.boxes.select_training_samples(proposals, truths)
        logits, found_offsets = self._classify(features, proposals, sizes)
        # A structure that a dataset does not label may lie in any box that is called background.
        unknown = (1 - known[:, : self.masks]).repeat_interleave(
            torch.tensor([len(own) for own in labels], device=known.device), dim=0
        )
        logits = logits - 1e4 * functional.pad(unknown, (1, 0))
        of_boxes = roi_heads.fastrcnn_loss(logits, found_offsets, labels, offsets)
        total = torch.stack([*losses.values(), *of_boxes]).sum()
        boxes = [own[label > 0] for own, label in zip(proposals, labels, strict=True)]
        classes = torch.cat([label[label > 0] for label in labels]) - 1
        if len(classes) == 0:
            return total
        maps = self._maps(features, boxes, sizes)
        with torch.autocast(images.device.type, enabled=False):
            return total + self._map_losses(
                maps, classes, roi_align(targets, boxes, _SIDE, 1, 1, True)
            )

    def _map_losses(self, maps: Tensor, classes: Tensor, truths: Tensor) -> Tensor:
        shape_weight, rim_weight, landmark_weight = self.weights
        each = torch.arange(len(classes), device=maps.device)
        logits, true_masks = maps[each, classes], truths[each, classes]
        total = functional.binary_cross_entropy_with_logits(logits, true_masks)
        if shape_weight:
            total = total + shape_weight * hu_losses.shape_similarity(logits.sigmoid(), true_masks)

        spot = self.masks + classes
        has_spot = spot < maps.shape[1]
        has_spot[has_spot.clone()] = truths[each[has_spot], spot[has_spot]].amax(dim=(1, 2)) > 0.5
        if has_spot.any():
            spots, true_spots = (
                values[each[has_spot], spot[has_spot]] for values in (maps, truths)
            )
            places = hu_losses.soft_argmax((true_spots + 1e-9).log())
            total = total + landmark_weight * hu_losses.landmark(spots, places)
            if rim_weight and (is_rim := classes[has_spot] == 0).any():
                ilia = logits[has_spot][is_rim].sigmoid()
                total = total + rim_weight * hu_losses.bony_rim(ilia, spots[is_rim], places[is_rim])
        return total

    def _features(self, images: Tensor) -> tuple[Features, list[tuple[int, int]]]:
        features = {name: level.float() for name, level in self.pyramid(images).items()}
        height, width = (int(length) for length in images.shape[2:])
        return features, [(height, width)] * len(images)

    def _classify(self, features: Features, boxes: list[Tensor], sizes: list) -> list[Tensor]:
        pooled = self.boxes.box_roi_pool(features, boxes, sizes)
        return [part.float() for part in self.boxes.box_predictor(self.boxes.box_head(pooled))]

    def _maps(self, features: Features, boxes: list[Tensor], sizes: list) -> Tensor:
        """Return each box's logits of every mask and landmark."""
        pooled = self.pool(features, boxes, sizes)
        branches = filter(None, (self.mask_branch, self.landmark_branch))
        return torch.cat([branch(pooled) for branch in branches], dim=1).float()

    def _truth(self, target: Tensor) -> dict[str, Tensor]:
        masks = target[: self.masks] > 0.3
        shown = masks.flatten(1).any(dim=1).nonzero()[:, 0]
        margin = _MARGIN * target.shape[-1]
        grown = target.new_tensor([-margin, -margin, margin + 1, margin + 1])
        return {"boxes": masks_to_boxes(masks[shown]) + grown, "labels": shown + 1}

    def _draw(self, maps: Tensor, boxes: Tensor, scores: Tensor, size: tuple[int, int]) -> Tensor:
        """Paste each structure's mask from its box, and draw its landmark as a spot."""
        each, (height, width) = torch.arange(self.masks), size
        centres, halves = (boxes[:, 2:] + boxes[:, :2]) / 2, (boxes[:, 2:] - boxes[:, :2]) / 2
        rows, columns = (torch.arange(length, device=maps.device) + 0.5 for length in size)
        pixels = torch.stack(
            [columns.expand(height, width), rows[:, None].expand(height, width)], 2
        )
        within = (pixels - centres[:, None, None]) / halves[:, None, None]
        masks = maps[each, each][:, None].sigmoid()
        drawn = functional.grid_sample(masks, within, align_corners=False)[:, 0]
        is_found = (scores > _MIN_SCORE).float()[:, None, None]
        if not self.spots:
            return drawn * is_found
        own = each[: self.spots]
        places = centres[own] + halves[own] * hu_losses.soft_argmax(maps[own, self.masks + own])
        gaps = (pixels - places[:, None, None]).square().sum(dim=3)
        spots = torch.exp(gaps * (-0.7 / (_SPOT * width) ** 2))
        return torch.cat([drawn * is_found, spots * is_found[own]])


def _branch(width: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        mask_rcnn.MaskRCNNHeads(width, [width] * 4, 1, nn.BatchNorm2d),
        mask_rcnn.MaskRCNNPredictor(width, width, outputs),
    )


def _split(values: Tensor, counts: list[int]) -> tuple[Tensor, ...]:
    return values.split(counts) if counts else (values,)
