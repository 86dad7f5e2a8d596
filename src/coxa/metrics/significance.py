"""Comparing methods that were scored on the same cases."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from coxa.core.arrays import Array, Floats

_RESAMPLES = 1000


@dataclass(frozen=True)
class Contrast:
    """One pair of methods. The difference is second minus first, over cases that both scored.

    Attributes:
        p_unpaired: The thesis's post hoc t-test, which takes every case as independent.
        p_paired_holm: A paired t-test on each infant's mean difference, after Holm's correction.
    """

    first: str
    second: str
    cases: int
    difference: float | None
    ci95: tuple[float, float] | None
    p_unpaired: float | None
    p_paired_holm: float | None


def bootstrap_ci95(
    statistic: Callable[[Array], float], groups: Array
) -> tuple[float, float] | None:
    """Return a percentile interval that resamples whole groups, such as infants.

    Args:
        statistic: Takes the indices of the resampled cases; NaN leaves a resample out.
    """
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    if len(members) < 2:
        return None
    resamples = (np.concatenate([members[i] for i in draw]) for draw in _draws(len(members)))
    return _interval(np.array([statistic(chosen) for chosen in resamples]))


def mean_ci95(values: Floats, groups: Array) -> tuple[float, float] | None:
    """Return what `bootstrap_ci95` gives for a mean, from each group's sum and count."""
    _, group = np.unique(groups, return_inverse=True)
    sums, counts = np.bincount(group, values), np.bincount(group)
    draws = _draws(len(counts))
    return (
        _interval(sums[draws].sum(axis=1) / counts[draws].sum(axis=1)) if len(counts) > 1 else None
    )


def _draws(groups: int) -> Array:
    return np.random.default_rng(0).integers(max(groups, 1), size=(_RESAMPLES, groups))


def _interval(values: Floats) -> tuple[float, float] | None:
    if np.isfinite(values).mean() < 0.5:
        return None
    low, high = np.percentile(values[np.isfinite(values)], [2.5, 97.5]).tolist()
    return low, high


def holm(p_values: Sequence[float]) -> list[float]:
    """Return p-values adjusted by Holm's step-down method."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(
        np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    )
    return np.minimum(adjusted, 1).tolist()


def anova_p(scores: Mapping[str, Floats]) -> float | None:
    """Return the p-value of a one-way ANOVA across methods; NaN scores are left out."""
    samples = [values[np.isfinite(values)] for values in scores.values()]
    samples = [values for values in samples if len(values) > 1]
    if len(samples) < 2 or not any(np.ptp(values) for values in samples):
        return None
    return float(stats.f_oneway(*samples).pvalue)


def contrasts(scores: Mapping[str, Floats], infants: Array) -> list[Contrast]:
    """Compare every pair of methods, given each one's score on the same cases in one order."""
    pairs = list(itertools.combinations(scores, 2))
    found = []
    for first, second in pairs:
        both = np.isfinite(scores[first] + scores[second])
        before, after, groups = scores[first][both], scores[second][both], infants[both]
        change = after - before
        by_infant = np.array([change[groups == group].mean() for group in np.unique(groups)])
        varies = len(by_infant) > 1 and np.ptp(by_infant) > 0
        found.append((
            int(both.sum()),
            float(change.mean()) if both.any() else None,
            mean_ci95(change, groups),
            _unpaired_p(before, after) if varies else None,
            float(stats.ttest_1samp(by_infant, 0).pvalue) if varies else None,
        ))  # fmt: skip
    adjusted = holm([1.0 if row[-1] is None else row[-1] for row in found])
    return [
        Contrast(first, second, cases, difference, ci95, unpaired, None if paired is None else p)
        for (first, second), (cases, difference, ci95, unpaired, paired), p in zip(
            pairs, found, adjusted, strict=True
        )
    ]


def _unpaired_p(first: Floats, second: Floats) -> float:
    # From the moments: given a sample that is constant, SciPy's own test warns of cancellation.
    moments = [
        part for each in (first, second) for part in (each.mean(), each.std(ddof=1), len(each))
    ]
    return float(stats.ttest_ind_from_stats(*moments).pvalue)


def auc(is_positive: Array, scores: Floats) -> float:
    """Return the area under the ROC curve; NaN if a class is absent.

    A bootstrap calls it a thousand times, and scikit-learn's takes 19 times as long.
    """
    positives = int(is_positive.sum())
    negatives = len(is_positive) - positives
    if not (positives and negatives):
        return float("nan")
    ranks = stats.rankdata(scores)[is_positive].sum()
    return float((ranks - positives * (positives + 1) / 2) / (positives * negatives))
