"""Paserin's rule (2018) from adequate slices to an adequate volume."""

import numpy as np

from coxa.core.arrays import Floats, Mask

SPAN_MM = 5.0
MARGIN_MM = 2.0

_CUTOFFS = np.linspace(0.02, 0.98, 49)


def meets_slice_rule(is_adequate: Mask, slice_mm: float) -> bool:
    """Return whether adequate slices span 5 mm, with 2 mm of inadequate ones on each side."""
    starts = np.flatnonzero(np.diff(is_adequate, prepend=~is_adequate[0]))
    runs_mm = np.diff(starts, append=len(is_adequate)) * slice_mm + 1e-9
    margins_mm = np.minimum(runs_mm[:-2], runs_mm[2:])
    return bool(
        np.any(is_adequate[starts[1:-1]] & (runs_mm[1:-1] >= SPAN_MM) & (margins_mm >= MARGIN_MM))
    )


def slice_rule_score(probabilities: Floats, slice_mm: float) -> float:
    """Return the share of cutoffs at which the rule holds, which grades a yes or no for a ROC."""
    return float(np.mean([meets_slice_rule(probabilities > at, slice_mm) for at in _CUTOFFS]))
