"""The test-retest study of the thesis's section 4.3.3, and error against the truth."""

from typing import Any

import numpy as np
import pandas as pd

from coxa.core.arrays import Array
from coxa.errors import UnmeasurableError
from coxa.evaluation.sweeps import BY_THESIS
from coxa.measurement.result import MEASURES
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
    """Return the error of single sweeps, with the number that gave no value."""
    if truth not in sweeps:
        return None
    known = sweeps.dropna(subset=truth)
    errors = (known[column].astype(float) - known[truth]).dropna()
    return {
        "sweeps": len(errors),
        "failures": len(known) - len(errors),
        "bias": errors.mean(),
        "mae": errors.abs().mean(),
        "mae_ci95": mean_ci95(
            errors.abs().to_numpy(), known.loc[errors.index, "patient_id"].to_numpy()
        ),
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
    filters = {name: _study(rows, "") for name, rows in kept.items()}
    thesis = _study(kept[reference], BY_THESIS)

    # The thesis tests one method's ICC against the other's estimate, with R's irr.
    for name in MEASURES:
        ours, theirs = filters[reference][name]["retest"], thesis[name]["retest"]
        if "pairs" in ours and "pairs" in theirs:
            null = min(max(theirs["icc_a1"], 0), 0.999)
            ours["p_above_thesis"] = icc(ours["pairs"], null=null, as_irr=True).p
    return {
        "reference": reference,
        "default": adequacy["chosen"],
        "filters": filters,
        "thesis_geometry": thesis,
    }


def _study(sweeps: pd.DataFrame, prefix: str) -> dict[str, Any]:
    found: dict[str, Any] = {
        "sweeps": len(sweeps),
        "unmeasured": int(sweeps[prefix + "alpha_deg"].isna().sum()),
    }
    for name in MEASURES:
        truth = against_truth(sweeps, prefix + name, f"true_{name}")
        found[name] = {"retest": retest(sweeps, prefix + name), "truth": truth}
    return found
