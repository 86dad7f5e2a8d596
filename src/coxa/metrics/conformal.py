"""Conformal quantiles, for scores that come in groups such as one patient's scans."""

import numpy as np

from coxa.core.arrays import Array, Floats


def grouped_quantile(scores: Floats, groups: Array, level: float) -> float:
    """Return a bound that a new group's score keeps with at least this probability.

    Each group weighs the same, and as much again is put at infinity for the group to come. So the
    bound of 95% is infinite for fewer than 19 groups.
    """
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.argsort(scores)
    shares = np.cumsum(1 / sizes[group[order]]) / (len(sizes) + 1)
    return float(np.append(scores[order], np.inf)[np.searchsorted(shares, level - 1e-9)])
