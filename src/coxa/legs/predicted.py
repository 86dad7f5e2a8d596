"""Reading legs with trained networks: detect the regions, segment each, derive the landmarks."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from coxa.core.arrays import Array, Box, Floats, Mask, bounding_box, window_of
from coxa.core.scan import Scan
from coxa.core.structures import SIDES
from coxa.inference.network import Network
from coxa.inference.segmentation import Segmentation, largest_blob
from coxa.legs.detection import Detection, detections
from coxa.legs.geometry.landmarks import Skeleton, find_skeleton
from coxa.legs.geometry.regions import contour, usual_lateral
from coxa.legs.result import MEASURES, LegResult
from coxa.legs.structures import BONES_BY_REGION
from coxa.legs.verdict import leg_values, read_skeletons
from coxa.subject.age import Age
from coxa.subject.card import MeasurerCard
from coxa.subject.reading import Reading, Reason

NOT_A_LEG = Reason(
    "no_leg",
    "no leg was found; give a frontal radiograph of the whole leg, upright, with bone bright",
)
CERTAINTY_THRESHOLDS = {"clear_region": 0.6, "clear_bone": 0.85}

_JOINTS = ("hip", "knee", "ankle")
_MIN_SIDE = 16  # pixels
_STRIDE = 8
_NEAR = 0.02  # of the picture's height
_BORDER = 0.04  # of a joint's region: its outline there is the window's doing, or is unsure


@dataclass(eq=False)
class Legs:
    """What the networks found in one radiograph. `parts` holds each side's segmented regions."""

    skeletons: dict[str, Skeleton] = field(default_factory=dict)
    parts: dict[str, dict[str, Segmentation]] = field(default_factory=dict)

    def masks(self, shape: tuple[int, ...]) -> dict[str, Mask]:
        """Return each bone's mask: its long region's, but near a joint that joint's finer one."""
        masks: dict[str, Mask] = defaultdict(lambda: np.zeros(shape, bool))
        for side, parts in self.parts.items():
            for region, seen in parts.items():
                for bone in BONES_BY_REGION[region]:
                    inner = _inner(seen) if region in _JOINTS else seen.window
                    masks[f"{side}_{bone}"][inner] = seen.mask(bone)[inner]
        return dict(masks)


class Reader:
    def __init__(self, folder: Path, card: MeasurerCard) -> None:
        self._detector = Network(folder / card.segmenters["regions"])
        self._segmenter = Network(folder / card.segmenters["bones"])
        self._thresholds = CERTAINTY_THRESHOLDS | card.certainty_thresholds

    def read(self, scan: Scan, age: Age, keep_masks: bool) -> Reading[LegResult]:
        axes = scan.upright_axes()
        upright = scan.permuted(axes)
        legs = self.find(upright.array[0], upright.probe_affine)
        masks = legs.masks(upright.array.shape[1:]) if keep_masks else {}
        stored = {name: axes.to_stored(mask[None]) for name, mask in masks.items()}
        return read_skeletons(upright, legs.skeletons, stored, NOT_A_LEG)

    def find(self, image: Array, affine: Floats) -> Legs:
        seen = self._detector.segment(image, affine, _without_borders(image))
        boxes, legs, extent = detections(seen), Legs(), affine @ image.shape[::-1]
        for side in SIDES:
            parts = self._segment(image, affine, side, boxes)
            outlines = _outlines(parts)
            if not _hangs_together(parts, outlines, extent):
                continue
            found = find_skeleton(outlines, usual_lateral(side), extent)
            for joint in set(_JOINTS) - set(parts):
                found.lose(joint, f"the {joint} is missing, cut off or unlike any in training")
            values = leg_values(found, side, is_calibrated=False)[0]
            angles = [(value, *MEASURES[name].possible) for name, value in values.items()]
            is_checked = any(high < math.inf for *_, high in angles)
            if is_checked and all(low < value < high for value, low, high in angles):
                legs.skeletons[side], legs.parts[side] = found, parts
        return legs

    def _segment(
        self, image: Array, affine: Floats, side: str, boxes: Mapping[str, Detection]
    ) -> dict[str, Segmentation]:
        """Return the regions that were detected, and whose bones were then drawn crisply."""
        parts = {}
        for region, bones in BONES_BY_REGION.items():
            box = boxes.get(f"{side}_{region}_box")
            if box is None or box.score < self._thresholds["clear_region"]:
                continue
            window = window_of(box.corners, image.shape, affine)
            if min(image[window].shape) >= _MIN_SIDE:
                seen = self._segmenter.segment(image, affine, window, is_mirrored=side == "right")
                if min(map(seen.certainty, bones)) > self._thresholds["clear_bone"]:
                    parts[region] = seen
        return parts


def _without_borders(image: Array) -> Box | None:
    """Return the part of a picture inside any plain border, which would shrink the legs."""
    box = bounding_box(image[::_STRIDE, ::_STRIDE] != image[0, 0], margin=2)
    return box and tuple(
        slice(part.start * _STRIDE, min(part.stop * _STRIDE, length))
        for part, length in zip(box, image.shape, strict=True)
    )


def _hangs_together(
    parts: Mapping[str, Segmentation], outlines: Mapping[str, Floats], extent: Floats
) -> bool:
    """Return whether regions make a leg: two joints in order, or one whose bones are cut off.

    A lone joint in the midst of a picture is more likely something else, or a leg upside down.
    """
    tops = [_inner(parts[joint])[0].start for joint in _JOINTS if joint in parts]
    bones = [outlines.get(bone, np.empty((0, 2))) for bone in ("femur", "tibia") if bone in parts]
    if not (tops and bones and all(map(len, bones))):
        return False
    are_cut = (
        min(own[:, 1].min(), extent[1] - own[:, 1].max()) < _NEAR * extent[1] for own in bones
    )
    return tops == sorted(tops) and (len(tops) > 1 or all(are_cut))


def _outlines(parts: Mapping[str, Segmentation]) -> dict[str, Floats]:
    """Join the regions' outlines of each bone. Those of the joints replace the coarser ones."""
    outlines: dict[str, Floats] = defaultdict(lambda: np.empty((0, 2)))
    for region, seen in parts.items():
        rows, columns = _inner(seen) if region in _JOINTS else seen.window or ()
        low, high = (
            np.array([[columns.start, rows.start], [columns.stop, rows.stop]])
            @ seen.resampler.affine.T
        )

        for bone in BONES_BY_REGION[region]:
            own = seen.locate(contour(largest_blob(seen.probabilities[bone][0])))
            is_inside, was_inside = (
                np.all((points > low) & (points < high), axis=1) for points in (own, outlines[bone])
            )
            outlines[bone] = np.concatenate([outlines[bone][~was_inside], own[is_inside]])
    return dict(outlines)


def _inner(seen: Segmentation) -> tuple[slice, ...]:
    margins = ((part, round(_BORDER * (part.stop - part.start))) for part in seen.window or ())
    return tuple(slice(part.start + margin, part.stop - margin) for part, margin in margins)
