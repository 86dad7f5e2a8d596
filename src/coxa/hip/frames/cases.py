"""A study's frames as the windows that the finder and the close-up network train on."""

import zlib
from collections.abc import Iterator, Sequence

import numpy as np

from coxa.anatomy.head import Sphere
from coxa.core.arrays import Floats
from coxa.core.echo_field import to_grey_levels
from coxa.hip.findings import measure_masks
from coxa.hip.frames.targets import LabelledFrame, close_ups, overviews
from coxa.hip.structures import PELVIS
from coxa.inference.card import Crop
from coxa.subject.case import Case

_VIEWS_BY_FAULT = ("off_plane", "transverse", "no_hip")


def windows(
    case: Case, sees: Crop, structures: Sequence[str], size: tuple[int, ...], is_training: bool
) -> Iterator[Case]:
    """Yield a frame's windows: for training with soft maps, and otherwise one with plain masks."""
    frame = _labelled(case)
    rng = np.random.default_rng(zlib.crc32(frame.grey.tobytes()))
    for window, shown, maps in (overviews if sees == "screen" else close_ups)(
        rng, frame, size, structures
    ):
        affine = window.step * np.eye(2)
        if is_training:
            yield Case(shown, affine, case.is_calibrated, maps)  # type: ignore[arg-type]
            continue
        head = frame.head and Sphere(
            window.step * window.to_pixels(frame.head.centre), frame.head.radius
        )
        masks = {name: own > 0.5 for name, own in maps.items()}
        yield Case(shown, affine, case.is_calibrated, masks, head)
        return


def _labelled(case: Case) -> LabelledFrame:
    landmarks, view = _landmarks(case), None
    if case.fault in _VIEWS_BY_FAULT:
        view = case.fault
    elif landmarks:
        view = "coronal"
    elif PELVIS in case.masks and not case.masks[PELVIS].any():
        view = "other"
    grey = case.image if case.image.dtype == np.uint8 else to_grey_levels(case.image)
    spacing = np.linalg.norm(case.affine, axis=0)
    return LabelledFrame(
        np.ascontiguousarray(grey), spacing, case.masks, landmarks, case.sphere, view
    )


def _landmarks(case: Case) -> dict[str, Floats]:
    """Return the labelled points, or else those of tangents on the masks."""
    given = case.landmarks
    if {"ilium_start", "ilium_end"} <= given.keys():
        return given
    if {"ilium_start", "bony_rim", "lower_limb"} <= given.keys():
        return {"ilium_end": given["bony_rim"], "turning_point": given["bony_rim"]} | given
    if case.fault in ("transverse", "no_hip"):
        return {}
    return measure_masks(case.masks, case.affine, case.is_calibrated).points
