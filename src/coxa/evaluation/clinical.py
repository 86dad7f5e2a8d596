"""The test-retest study of the thesis's section 4.3.3, and error against the truth."""

import contextlib
from typing import Any

import numpy as np
import pandas as pd

from coxa.core.arrays import Array
from coxa.errors import UnmeasurableError
from coxa.evaluation.sweeps import BY_THESIS, measures_in
from coxa.metrics.agreement import agreement
from coxa.metrics.icc import icc
from coxa.metrics.significance import bootstrap_ci95, mean_ci95

NO_FILTER, BY_LABELS = "no_filter", "true_labels"


def exam_pairs(sweeps: pd.DataFrame, column: str) -> pd.DataFrame:
    """Return each hip's first two exams, an exam being the mean of its sweeps, as two columns."""
    measured = sweeps.astype({column: float}).dropna(subset=[column, "side", "exam"])
    pairs = {
        hip: means.loc[sorted(means.index, key=lambda exam: (len(exam), exam))[:2]].tolist()
        for hip, rows in measured.groupby(["patient_id", "side"])
        if len(means := rows.groupby("exam")[column].mean()) > 1
    }
    return pd.DataFrame(list(pairs.values()), [patient for patient, _ in pairs], [0, 1], float)


def retest(sweeps: pd.DataFrame, column: str) -> dict[str, Any]:
    """Return the agreement of repeated exams, or the reason why there is none."""
    pairs = exam_pairs(sweeps, column)
    ratings = pairs.to_numpy()

    def resampled(hips: Array) -> float:
        try:
            return icc(ratings[hips]).value
        except UnmeasurableError:
            return np.nan

    if len(pairs) < 3:
        return {
            "hips": len(pairs),
            "reason": f"only {len(pairs)} hips have two measured exams; 3 are needed",
        }
    try:
        summary = agreement(ratings)
    except UnmeasurableError as error:
        return {"hips": len(pairs), "reason": str(error)}
    by_infant = bootstrap_ci95(resampled, pairs.index.to_numpy())
    return {"hips": len(pairs), **summary, "icc_a1_ci95_by_infant": by_infant, "pairs": ratings}


def against_truth(sweeps: pd.DataFrame, column: str, truth: str) -> dict[str, Any] | None:
    """Return the error of single scans and their agreement, with the number that gave no value."""
    known = sweeps.dropna(subset=truth)
    if known.empty:
        return None
    pairs = known[[truth, column]].astype(float).dropna()
    errors = pairs[column] - pairs[truth]
    patients = known.loc[errors.index, "patient_id"].to_numpy()
    found: dict[str, Any] = {"sweeps": len(errors), "failures": len(known) - len(errors)}
    with contextlib.suppress(UnmeasurableError):
        found |= agreement(pairs.to_numpy()) | {"pairs": pairs.to_numpy()}
    return found | {
        "bias": errors.mean(),
        "mae": errors.abs().mean(),
        "mae_ci95": mean_ci95(errors.abs().to_numpy(), patients),
        "worst": errors.abs().max(),
    }


def clinical_study(sweeps: pd.DataFrame, adequacy: dict[str, Any]) -> dict[str, Any]:
    """Run the study under each filter, and by both geometries on the adequate sweeps."""
    test = sweeps[sweeps["role"] == "test"]
    kept = {NO_FILTER: test} | {
        name: test.loc[method["kept"]] for name, method in adequacy["methods"].items()
    }
    if test["adequacy"].notna().any():
        kept[BY_LABELS] = test[test["adequacy"] == "yes"]
    reference = BY_LABELS if BY_LABELS in kept else adequacy["chosen"]
    measures = measures_in(sweeps)
    filters = {name: _study(rows, measures, "") for name, rows in kept.items()}
    study = {"reference": reference, "default": adequacy["chosen"], "filters": filters}
    if BY_THESIS + measures[0] not in sweeps:
        return study
    thesis = _study(kept[reference], measures, BY_THESIS)

    # The thesis tests one method's ICC against the other's estimate, with R's irr.
    for name in measures:
        ours, theirs = filters[reference][name]["retest"], thesis[name]["retest"]
        if "pairs" in ours and "pairs" in theirs:
            null = min(max(theirs["icc_a1"], 0), 0.999)
            ours["p_above_thesis"] = icc(ours["pairs"], null=null, as_irr=True).p
    return study | {"thesis_geometry": thesis}


def _study(sweeps: pd.DataFrame, measures: list[str], prefix: str) -> dict[str, Any]:
    found: dict[str, Any] = {
        "sweeps": len(sweeps),
        "unmeasured": int(sweeps[prefix + measures[0]].isna().sum()),
    }
    for name in measures:
        truth = against_truth(sweeps, prefix + name, f"true_{name}")
        found[name] = {"retest": retest(sweeps, prefix + name), "truth": truth}
    return found
