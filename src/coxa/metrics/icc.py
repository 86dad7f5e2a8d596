"""The six intraclass correlations, with the tests and intervals of McGraw and Wong (1996)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from coxa.core.arrays import Floats
from coxa.core.errors import UnmeasurableError

# Shrout and Fleiss call these (1,1), (2,1), (3,1), (1,k), (2,k) and (3,k).
Form = Literal["1", "a1", "c1", "k", "ak", "ck"]
FORMS: tuple[Form, ...] = ("1", "a1", "c1", "k", "ak", "ck")


@dataclass(frozen=True)
class Icc:
    """An estimate, its 95% interval, and the one-sided F test that it exceeds a null value."""

    value: float
    ci95: tuple[float, float]
    f: float
    df1: float
    df2: float
    p: float


def form_label(form: Form) -> str:
    return f"ICC({','.join(form.upper()).replace('K', 'k')})"


def icc(ratings: Floats, form: Form = "a1", null: float = 0.0, as_irr: bool = False) -> Icc:
    """Return one form of the ICC of complete ratings, of shape (subjects, raters).

    Args:
        as_irr: Follow R's `irr`, which the thesis uses. For absolute agreement it takes the
            degrees of freedom from the estimate rather than from the null value, so its p-values
            and its interval of ICC(A,k) differ from those of `psych`.

    Raises:
        UnmeasurableError: There are too few ratings, or they do not vary.
    """
    n, k = ratings.shape
    if n < 2 or k < 2:
        raise UnmeasurableError(f"the ICC needs 2 subjects with 2 ratings; found {n} with {k}")
    centred = ratings - ratings.mean()
    if np.ptp(ratings, axis=0).max() == 0:
        raise UnmeasurableError("the ratings have no variance between subjects, so no ICC exists")
    by_subject, by_rater = centred.mean(axis=1, keepdims=True), centred.mean(axis=0, keepdims=True)
    # The floor keeps perfect agreement finite: an ICC of 1, and an enormous F.
    floor = 1e-15 * float(np.mean(centred**2))
    subjects = max(k * float(np.sum(by_subject**2)) / (n - 1), floor)
    raters = n * float(np.sum(by_rater**2)) / (k - 1)
    df_error = n * (k - 1) if form in ("1", "k") else (n - 1) * (k - 1)
    residuals = centred - by_subject - (0 if form in ("1", "k") else by_rater)
    error = max(float(np.sum(residuals**2)) / df_error, floor)
    units = 1 if form.endswith("k") else k
    offset = (raters - error) / n if form.startswith("a") else 0.0

    def estimate(f: float = 1.0) -> float:
        """Return the ICC, with the subjects' mean square divided by `f`."""
        return (subjects / f - error) / (subjects / f + (units - 1) * error + units * offset)

    def mixture(rho: float, scale: int) -> tuple[float, float]:
        """Return the subjects' expected mean square at `rho`, and its Satterthwaite freedom."""
        odds = scale * rho / max(1 - rho, 1e-15)
        if not form.startswith("a"):
            return (1 + odds) * error, df_error
        a, b = odds / n * raters, (1 + odds * (n - 1) / n) * error
        return a + b, (a + b) ** 2 / (a**2 / (k - 1) + b**2 / df_error)

    value = estimate()
    df_interval = mixture(value, k if as_irr else units)[1]
    expected, df_test = mixture(null, units)
    df_test = df_interval if as_irr else df_test
    low, high = (estimate(special.fdtri(n - 1, df_interval, q)) for q in (0.975, 0.025))
    f = subjects / expected
    return Icc(
        value, (float(low), float(high)), f, n - 1, df_test, float(special.fdtrc(n - 1, df_test, f))
    )
