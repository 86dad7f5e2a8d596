"""Measuring legs from given masks or landmarks."""

from collections.abc import Mapping

import numpy as np

from coxa.core.arrays import Array, Floats, Mask
from coxa.core.scan import Scan
from coxa.core.structures import SIDES
from coxa.legs.geometry.landmarks import Skeleton, find_skeleton
from coxa.legs.geometry.regions import bones_of, outline_of, usual_lateral
from coxa.legs.result import LegResult
from coxa.legs.verdict import read_skeletons
from coxa.subject.age import Age
from coxa.subject.labels import sort_labels
from coxa.subject.reading import Geometry, Reading, Reason

_NO_LABELS = Reason("no_leg", "the labels have no bone or landmark of a leg")


def measure_legs(scan: Scan, labels: Mapping[str, Array]) -> list[LegResult]:
    """Return a result for each leg that is labelled. Only the labels are judged, never the pixels.

    Args:
        labels: Masks on the scan's grid, as `read_labels` gives them, or landmarks in LPS mm, as
            `read_points` does. A landmark goes before the one that masks give.
    """
    axes = scan.upright_axes()
    turned = {
        name: axes.to_probe(np.reshape(label, scan.array.shape))
        if np.shape(label) in (scan.array.shape, scan.array.shape[1:])
        else label
        for name, label in labels.items()
    }
    return read_labelled(scan.permuted(axes), turned).results


def read_labelled(
    scan: Scan, labels: Mapping[str, Array], age: Age | None = None, geometry: Geometry = "robust"
) -> Reading[LegResult]:
    """Measure an upright radiograph as `measure_legs` does, and keep what an overlay needs."""
    masks, points = sort_labels(scan, labels)
    flat, skeletons = {name: mask[0] for name, mask in masks.items()}, {}
    for side in SIDES:
        found = labelled_skeleton(flat, side, scan.probe_affine)[1] or Skeleton()
        prefix = f"{side}_"
        found.points |= {
            name.removeprefix(prefix): at
            for name, (_, at) in points.items()
            if name.startswith(prefix)
        }
        if found.points or found.gaps:
            skeletons[side] = found
    return read_skeletons(scan, skeletons, masks, _NO_LABELS)


def labelled_skeleton(
    masks: Mapping[str, Mask], side: str, affine: Floats
) -> tuple[dict[str, Floats], Skeleton | None]:
    """Return the outlines of one leg's masks and, if it has any, the landmarks that they give."""
    bones = {bone: mask for bone, mask in bones_of(masks, side).items() if mask.any()}
    if not bones:
        return {}, None
    outlines = {bone: outline_of(mask, affine) for bone, mask in bones.items()}
    extent = affine @ next(iter(bones.values())).shape[::-1]
    return outlines, find_skeleton(outlines, usual_lateral(side), extent)
