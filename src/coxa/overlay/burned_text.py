"""Text that is burned into a picture's pixels.

Nothing is read. A line of text is a row of short, sharp stems with bars between them, whatever its
font and ink. Echoes are blurred by the beam, and bone and fascia have long edges of one direction.
"""

from functools import reduce

import numpy as np
from scipy import ndimage

from coxa.core.arrays import Array, Mask, dilated
from coxa.core.echo_field import has_upright_layers, per_cell, to_grey_levels

_CELL = 4  # pixels; edges are counted by cell
_MIN_SIDE = 200  # of a halved picture; in a smaller one anatomy is as sharp as text
_MIN_CONTRAST = 18  # grey levels
_SPECKLE_FACTOR = 3.0  # times the usual step between pixels, added to that contrast
_SPECKLE_WINDOW = 5  # pairs of cells
_SPECKLE_PERCENTILE = 75
_MAX_SPECKLE = 30  # any more is dense print
_SATURATED, _MIN_WHITE_PAGE_SHARE = 250, 0.3  # less white than that is echoes, not a text's ground
_PLAIN_STEP, _MAX_PLAIN_SHARE = 3, 0.4
# A hard preset leaves sharp echoes on black, so some speckle is assumed everywhere.
_MIN_SPECKLE_SHARE, _MAX_ASSUMED_SPECKLE = 0.6, 12
_MAX_STEM_CELLS = 11  # a longer edge is a ruler, a cortex or the field's border
_WORDS = ((3, 9), 14), ((3, 21), 21)  # a window's height and width in cells, and its stem pixels
_MIN_BAR_PIXELS = 3
_MIN_BAR_PIXELS_THROUGH_LAYERS = 12  # there, layers of muscle pass for stems
_MAX_PIXELS_PER_STEM = 6  # so that the few tall edges of a joint make no word
_LETTER = 3, 5  # cells
_MIN_STEM_PIXELS = 2  # in a cell that continues a line
_MAX_GAP_CELLS = 3  # on each side of a stem; also the margin at a line's ends
_ALONG_ROWS = np.array([[0, 0, 0], [1, 1, 1], [0, 0, 0]])

Edges = tuple[Array, Array]  # how many pixels of each cell are on a rising edge, and on a falling


def find_text(image: Array, min_side: int = _MIN_SIDE) -> Mask:
    """Return the pixels of a (y, x) picture that lie in or beside a line of text.

    Args:
        min_side: Large print is sought in halved copies, whose longer side is at least this.
    """
    grey: Array = to_grey_levels(image).astype(np.int16)
    grey = np.pad(grey, [(0, -length % _CELL) for length in grey.shape], "edge")
    is_upright = has_upright_layers(grey)
    text = _text_cells(grey, is_upright, is_halved=False)
    scale = 1
    while max(grey.shape) >= 2 * min_side and min(grey.shape) >= 2 * _CELL:
        grey, scale = per_cell(np.add, grey, 2) >> 2, 2 * scale
        grey = np.pad(grey, [(0, -length % _CELL) for length in grey.shape], "edge")
        text |= _enlarged(_text_cells(grey, is_upright, is_halved=True), scale, text.shape)
    return _enlarged(text, _CELL, image.shape)


def _text_cells(grey: Array, is_upright: bool, is_halved: bool) -> Mask:
    """Return the cells of text that runs along the layers of tissue, or through them."""
    padded = np.pad(grey, 2, "edge")
    turned = np.ascontiguousarray(padded.T)
    lateral, axial = _edges(padded[2:-2], is_halved), _edges(turned[2:-2], is_halved)
    if is_upright:
        lateral, axial = axial, lateral
    along = _lines(lateral, (axial[0].T, axial[1].T), is_through_layers=False)
    # Letters that are accounted for would start a second line through the tissue.
    bars = (lateral[0] * ~along).T, (lateral[1] * ~along).T
    text = along | _lines(axial, bars, is_through_layers=True).T
    return text.T if is_upright else text


def _lines(stems: Edges, bars: Edges, is_through_layers: bool) -> Mask:
    """Return the rows of cells that hold a word, for as far as their stems go on."""
    inked = stems[0] + stems[1] >= _MIN_STEM_PIXELS
    min_bars = _MIN_BAR_PIXELS_THROUGH_LAYERS if is_through_layers else _MIN_BAR_PIXELS
    words = np.zeros(inked.shape, bool)
    for (height, width), min_stems in _WORDS:
        has_stems = _fewer(stems, height, width) >= min_stems
        words |= inked & has_stems & (_fewer(bars, height + 2, width) >= min_bars)
    if not words.any():
        return words
    if is_through_layers:
        inked &= words | (_fewer(bars, *_LETTER) > 0)
    runs = ndimage.label(dilated(inked, (0, _MAX_GAP_CELLS)), _ALONG_ROWS)[0]
    lines = (np.bincount(runs[words], minlength=runs.max() + 1) > 0)[runs]
    return dilated(lines, (1, 0))


def _fewer(edges: Edges, height: int, width: int) -> Array:
    """Count the rising and the falling edge pixels around each cell, and return the lesser."""
    counts = np.pad(np.array(edges, np.int16), [(0, 0), (height // 2,) * 2, (width // 2,) * 2])
    rows, columns = edges[0].shape
    down: Array = reduce(np.add, (counts[:, row : row + rows] for row in range(height)))
    down = down.clip(0, _MAX_PIXELS_PER_STEM)
    across: Array = reduce(np.add, (down[:, :, at : at + columns] for at in range(width)))
    return across.min(axis=0)


def _edges(padded: Array, is_halved: bool) -> Edges:
    """Count each cell's pixels on upright or italic edges that are sharper than the speckle.

    Args:
        padded: The picture, with two more columns on each side.
    """
    grey = padded[:, 2:-2]
    step = padded[:, 3:-1] - padded[:, 1:-3]
    contrast = _min_contrast(grey, step)
    sharpness = 2 * step - (padded[:, 4:] - padded[:, :-4])  # nothing on a ramp
    rising, falling = (
        np.minimum(step, sharpness) > contrast,
        np.maximum(step, sharpness) < -contrast,
    )
    if not is_halved:  # small print has stems of one pixel, which that step skips
        step = padded[:, 3:-1] - grey
        sharpness = 3 * step - (padded[:, 4:] - padded[:, 1:-3])
        step *= 2
        rising |= np.minimum(step, sharpness) > contrast
        falling |= np.maximum(step, sharpness) < -contrast
    return _stem_pixels(rising), _stem_pixels(falling)


def _min_contrast(grey: Array, step: Array) -> Array:
    """Return the contrast at which an edge stands out from the speckle around each pixel."""
    size = np.abs(step)
    speckle = per_cell(np.add, size, _CELL) / np.float32(_CELL**2)
    is_plain = size <= _PLAIN_STEP
    if np.mean(grey[::8, ::8] >= _SATURATED) < _MIN_WHITE_PAGE_SHARE:
        is_plain &= grey < _SATURATED
    plain = per_cell(np.add, is_plain.view(np.uint8), _CELL) / np.float32(_CELL**2)
    rough = speckle[::2, ::2][speckle[::2, ::2] > 1]
    usual = np.percentile(rough, _SPECKLE_PERCENTILE) if rough.size else 0
    local, plain = (ndimage.uniform_filter(values, 3)[::2, ::2] for values in (speckle, plain))
    # Text is no speckle: the opening takes out a line of it, and its plain ground a whole page.
    local = ndimage.grey_opening(local * (plain < _MAX_PLAIN_SHARE), _SPECKLE_WINDOW)
    local = local.clip(
        min(_MIN_SPECKLE_SHARE * usual, _MAX_ASSUMED_SPECKLE), min(usual, _MAX_SPECKLE)
    )
    contrast = _MIN_CONTRAST + _SPECKLE_FACTOR * local
    return _enlarged(contrast.astype(np.int16), 2 * _CELL, step.shape)


def _stem_pixels(edge: Mask) -> Array:
    """Count each cell's edge pixels that the rows above and below continue, but not for long."""
    above, below = edge[:-2, 1:-1], edge[2:, 1:-1]
    stems = np.zeros(edge.shape, bool)
    stems[1:-1, 1:-1] = edge[1:-1, 1:-1] & (above & (below | edge[2:, :-2]) | below & edge[:-2, 2:])
    stems[:, 1:] &= ~stems[:, :-1]
    counts = per_cell(np.add, stems.view(np.uint8), _CELL)
    crossed = counts + np.roll(counts, 1, axis=1) >= _CELL
    reach = _MAX_STEM_CELLS // 2
    return counts * ~dilated(~dilated(~crossed, (reach, 0)), (reach + 1, 1))


def _enlarged(cells: Array, scale: int, shape: tuple[int, ...]) -> Array:
    return cells.repeat(scale, axis=1).repeat(scale, axis=0)[: shape[0], : shape[1]]
