"""Robust least squares for a few terms.

SciPy's solver finds the same fit, but takes as long to import as a volume takes to measure, and
spends longer on its own bookkeeping than on a bone's few points.
"""

from collections.abc import Callable

import numpy as np

from coxa.core.arrays import Floats

_FINITE_STEP = 1e-7
_TOLERANCE = 1e-5  # of the cost, in one step
_MAX_ITERATIONS = 40


def robust_least_squares(
    residuals: Callable[[Floats], Floats], start: Floats, bounds: Floats, scale: float
) -> Floats:
    """Return the terms of least soft-L1 cost near `start`, by Levenberg and Marquardt's method.

    Args:
        residuals: Gives a row for each of a stack of terms, so that one call gives every slope.
        bounds: The lowest terms and the highest, as two rows.
        scale: The residual beyond which the cost grows linearly.
    """
    count, (lower, upper) = len(start), bounds

    def linearise(terms: Floats) -> tuple[float, Floats, Floats]:
        """Return the cost, its gradient and its curvature."""
        found = residuals(terms + _FINITE_STEP * np.eye(count + 1, count)) / scale
        slopes, roots = (found[:-1] - found[-1]) / _FINITE_STEP, np.hypot(1, found[-1])
        return (roots - 1).sum(), slopes @ (found[-1] / roots), (slopes / roots**2) @ slopes.T

    terms, damping = start.clip(lower, upper), 1e-3
    cost, gradient, curvature = linearise(terms)
    for _ in range(_MAX_ITERATIONS):
        is_free = terms != np.where(gradient > 0, lower, upper)
        damped = curvature * np.outer(is_free, is_free) + damping * curvature.max() * np.eye(count)
        trial = (terms - np.linalg.solve(damped, gradient * is_free)).clip(lower, upper)
        seen = linearise(trial)
        has_converged = abs(cost - seen[0]) <= _TOLERANCE * cost
        if seen[0] < cost:
            terms, (cost, gradient, curvature), damping = trial, seen, max(damping / 10, 1e-10)
        else:
            damping *= 10
        if has_converged:
            break
    return terms
