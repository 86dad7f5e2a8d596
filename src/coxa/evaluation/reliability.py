"""Test-retest reliability, as in the thesis's section 4.3.3, and error against the truth."""

import contextlib
from typing import Any

import numpy as np
import pandas as pd

from coxa.core.arrays import Array
from coxa.core.errors import UnmeasurableError
from coxa.evaluation.results import Accuracy, AdequacyResults, Quality, Reliability, Retest, Subset
from coxa.metrics.agreement import agreement
from coxa.metrics.icc import icc
from coxa.metrics.significance import bootstrap_ci95, mean_ci95
from coxa.subject.measures import BY_THESIS, TRUE

NO_FILTER, BY_LABELS = "no_filter", "true_labels"
_MIN_HIPS = 3


def exam_pairs(scans: pd.DataFrame, column: str) -> pd.DataFrame:
    """Return each hip's first two exams, an exam being the mean of its scans, as two columns."""
    measured = scans.astype({column: float}).dropna(subset=[column, "side", "exam"])
    pairs = {
        hip: means.loc[sorted(means.index, key=lambda exam: (len(exam), exam))[:2]].tolist()
        for hip, rows in measured.groupby(["patient_id", "side"])
        if len(means := rows.groupby("exam")[column].mean()) > 1
    }
    return pd.DataFrame(list(pairs.values()), [patient for patient, _ in pairs], [0, 1], float)


def retest(scans: pd.DataFrame, column: str) -> Retest:
    """Return the agreement of repeated exams, or the reason why there is none."""
    pairs = exam_pairs(scans, column)
    ratings = pairs.to_numpy()

    def resampled(hips: Array) -> float:
        try:
            return icc(ratings[hips]).value
        except UnmeasurableError:
            return np.nan

    if (hips := len(pairs)) < _MIN_HIPS:
        reason = f"only {hips} hips have two measured exams; {_MIN_HIPS} are needed"
        return Retest(hips=hips, reason=reason)
    try:
        summary = agreement(ratings)
    except UnmeasurableError as error:
        return Retest(hips=hips, reason=str(error))
    by_infant = bootstrap_ci95(resampled, pairs.index.to_numpy())
    return Retest(hips=hips, **summary, icc_a1_ci95_by_infant=by_infant, pairs=ratings.tolist())


def against_truth(scans: pd.DataFrame, column: str, truth: str) -> Accuracy | None:
    """Return the error of single scans and their agreement, with the number that gave no value."""
    known = scans.dropna(subset=truth)
    if known.empty:
        return None
    pairs = known[[truth, column]].astype(float).dropna()
    errors = pairs[column] - pairs[truth]
    patients = known.loc[errors.index, "patient_id"].to_numpy()
    found: dict[str, Any] = {}
    with contextlib.suppress(UnmeasurableError):
        found = agreement(pairs.to_numpy()) | {"pairs": pairs.to_numpy().tolist()}
    return Accuracy(
        scans=len(errors),
        failures=len(known) - len(errors),
        **found | {"bias": errors.mean(), "mae": errors.abs().mean()},
        mae_ci95=mean_ci95(errors.abs().to_numpy(), patients),
        worst=errors.abs().max(),
    )


def assess_reliability(
    scans: pd.DataFrame, measures: list[str], adequacy: AdequacyResults
) -> Reliability:
    """Score the test scans under each filter, and the adequate ones by both geometries."""
    test = scans[scans["role"] == "test"]
    kept = {NO_FILTER: test} | {name: test.loc[own.kept] for name, own in adequacy.methods.items()}
    if test["adequacy"].notna().any():
        kept[BY_LABELS] = test[test["adequacy"] == "yes"]
    reference = BY_LABELS if BY_LABELS in kept else adequacy.chosen
    filters = {name: _subset(rows, measures, "") for name, rows in kept.items()}
    found = Reliability(reference=reference, default=adequacy.chosen, filters=filters)
    if BY_THESIS + measures[0] in scans:
        found.thesis_geometry = _subset(kept[reference], measures, BY_THESIS)
        # The thesis tests one method's ICC against the other's estimate, with R's irr.
        for name in measures:
            ours, theirs = filters[reference][name].retest, found.thesis_geometry[name].retest
            if ours.pairs and theirs.icc_a1 is not None:
                null = min(max(theirs.icc_a1, 0), 0.999)
                ours.p_above_thesis = icc(np.array(ours.pairs), null=null, as_irr=True).p
    return found


def _subset(scans: pd.DataFrame, measures: list[str], prefix: str) -> Subset:
    qualities = {
        name: Quality(
            retest=retest(scans, prefix + name),
            truth=against_truth(scans, prefix + name, TRUE + name),
        )
        for name in measures
    }
    unmeasured = int(scans[prefix + measures[0]].isna().sum())
    return Subset(scans=len(scans), unmeasured=unmeasured, **qualities)
