"""Agreement between raters, or between repeated exams."""

import math
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np
from scipy import special

from coxa.core.arrays import Floats
from coxa.metrics.icc import FORMS, icc

Interval = tuple[float, float]


@dataclass(frozen=True)
class BlandAltman:
    """The differences of paired ratings, second minus first (Bland and Altman, 1986).

    Attributes:
        sd_within: The SD of one subject's repeats: that of the differences over √2.
    """

    bias: float
    bias_ci95: Interval
    sd_differences: float
    sd_within: float
    limits_of_agreement: Interval
    lower_limit_ci95: Interval
    upper_limit_ci95: Interval
    mae: float
    rmse: float


@dataclass(frozen=True)
class Concordance:
    """Lin's concordance, its interval by Fisher's transform, and Pearson's correlation."""

    ccc: float
    ccc_ci95: Interval | None
    pearson: float | None


def bland_altman(first: Floats, second: Floats, sds: float = 1.96) -> BlandAltman:
    """Summarise at least two pairs, with limits `sds` standard deviations from the bias."""
    differences = second - first
    n, bias, sd = len(differences), float(differences.mean()), float(differences.std(ddof=1))
    margin = float(special.stdtrit(n - 1, 0.975)) * sd / math.sqrt(n)
    lower, upper = _around(bias, sds * sd)
    return BlandAltman(
        bias=bias,
        bias_ci95=_around(bias, margin),
        sd_differences=sd,
        sd_within=sd / math.sqrt(2),
        limits_of_agreement=(lower, upper),
        lower_limit_ci95=_around(lower, margin * math.sqrt(3)),
        upper_limit_ci95=_around(upper, margin * math.sqrt(3)),
        mae=float(np.abs(differences).mean()),
        rmse=float(np.sqrt(np.mean(differences**2))),
    )


def concordance(first: Floats, second: Floats) -> Concordance:
    """Return the concordance of pairs that are not all one value."""
    (var_first, covariance), (_, var_second) = np.cov(first, second, ddof=0).tolist()
    shift = float(first.mean() - second.mean())
    ccc = 2 * covariance / (var_first + var_second + shift**2)
    scale = math.sqrt(var_first * var_second)
    if scale == 0:
        return Concordance(ccc, None, None)
    r, u2 = covariance / scale, shift**2 / scale
    if len(first) < 3 or r == 0 or abs(ccc) > 1 - 1e-12:
        return Concordance(ccc, None, r)
    variance = (
        (1 - r**2) * ccc**2 * (1 - ccc**2) / r**2
        + 2 * ccc**3 * (1 - ccc) * u2 / r
        - ccc**4 * u2**2 / (2 * r**2)
    ) / (len(first) - 2)
    margin = float(special.ndtri(0.975)) * math.sqrt(max(variance, 0)) / (1 - ccc**2)
    low, high = _around(math.atanh(ccc), margin)
    return Concordance(ccc, (math.tanh(low), math.tanh(high)), r)


def agreement(ratings: Floats) -> dict[str, Any]:
    """Return every statistic of complete ratings, (subjects, raters), under its JSON name.

    Bland-Altman and concordance are defined for two raters, and null for more.

    Raises:
        UnmeasurableError: There are too few ratings, or they do not vary.
    """
    summary: dict[str, Any] = {"subjects_used": len(ratings)}
    for form in FORMS:
        found = asdict(icc(ratings, form))
        summary[f"icc_{form}"] = found.pop("value")
        summary |= {f"icc_{form}_{name}": value for name, value in found.items()}
    if ratings.shape[1] > 2:
        return summary | {field.name: None for field in fields(BlandAltman) + fields(Concordance)}
    return summary | asdict(bland_altman(*ratings.T)) | asdict(concordance(*ratings.T))


def _around(centre: float, margin: float) -> Interval:
    return centre - margin, centre + margin
