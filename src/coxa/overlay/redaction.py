"""What a picture of a scan may show, so that it does not name the patient."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from coxa.core.arrays import Array, Mask, dilated
from coxa.core.echo_field import find_echo_field
from coxa.overlay.burned_text import find_text

_MAX_OVERSAMPLING = 2  # finer print than the picture can show need not be found
# Of a radiograph's longer side. The mechanical axis passes far from the femur's shaft.
_BONE_MARGIN, _AXIS_MARGIN = 0.02, 0.055
_MIN_RADIOGRAPH_SIDE = 450  # pixels; in a smaller copy an ankle looks like a word

Size = tuple[int, int]  # (width, height)
Point = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Redaction:
    """The pixels of a picture that may be shown, and those that hold text."""

    shown: Mask
    text: Mask


def redact_ultrasound(image: Array, size: Size, *_: object) -> Redaction:
    """Keep the echo field, less its text. Masks have no say: a network may put them anywhere."""
    image = _reduced(image, size)
    text = find_text(image)
    field = find_echo_field(image, ignored=text)
    text = _resized(text, size)
    return Redaction(_resized(field, size) & ~text, text)


def redact_radiograph(
    image: Array, size: Size, bones: Iterable[Mask], axes: Sequence[tuple[Point, Point]]
) -> Redaction:
    """Keep the surroundings of the bones, less their text; nothing if no bone was found.

    Args:
        bones: Masks, at the picture's size.
        axes: The lines that were measured, in its pixels. They stand in where there is no mask.
    """
    skeleton, margin = np.zeros(size[::-1], bool), _BONE_MARGIN
    for bone in bones:
        skeleton |= bone
    if not skeleton.any():
        drawn = Image.new("1", size)
        for axis in axes:
            ImageDraw.Draw(drawn).line(axis, 1)
        skeleton, margin = np.asarray(drawn), _AXIS_MARGIN
    reach = round(margin * max(size))
    text = _resized(find_text(_reduced(image, size), _MIN_RADIOGRAPH_SIDE), size)
    return Redaction(dilated(skeleton, (reach, reach)) & ~text, text)


def _reduced(image: Array, size: Size) -> Array:
    factor = int(min(np.divide(image.shape[::-1], size)))
    if factor < _MAX_OVERSAMPLING:
        return image
    return np.asarray(Image.fromarray(image.astype(np.float32)).reduce(factor))


def _resized(mask: Mask, size: Size) -> Mask:
    return (
        np.asarray(Image.fromarray(mask.view(np.uint8)).resize(size, Image.Resampling.NEAREST)) > 0
    )
