"""Choosing an adequacy method and its threshold on validation patients, and testing them all."""

from typing import Any

import numpy as np
import pandas as pd

from coxa.core.arrays import Floats, Mask
from coxa.inference.card import CRITERIA
from coxa.metrics.significance import auc, bootstrap_ci95
from coxa.settings.workflow import Measuring

DEFAULT_THRESHOLD = 0.3
# The thesis's two test subsets, by the labels that each counts as inadequate.
SUBSETS = {"without_maybe": ["no"], "maybe_as_no": ["maybe", "no"]}

_MOST_ADEQUATE_DECLINED = 0.04
_LEAST_OF_EACH_CLASS = 5
# The criteria need no training and give reasons, so a network must clearly beat them.
_MARGIN_OVER_CRITERIA = 0.02


def youden_threshold(is_adequate: Mask, scores: Floats) -> float:
    """Return the cut with the greatest sensitivity plus specificity, midway between two scores.

    It is lowered, if need be, until it declines no more than 4% of the adequate scans that have
    a score.
    """
    levels = np.unique(scores)
    if len(levels) < 2 or min(is_adequate.sum(), (~is_adequate).sum()) < _LEAST_OF_EACH_CLASS:
        return DEFAULT_THRESHOLD
    cuts = (levels[:-1] + levels[1:]) / 2
    rejected = [
        np.searchsorted(np.sort(scores[group]), cuts) / group.sum()
        for group in (~is_adequate, is_adequate)
    ]
    is_allowed = rejected[1] <= rejected[1][0] + _MOST_ADEQUATE_DECLINED
    return float(cuts[np.argmax((rejected[0] - rejected[1])[is_allowed])])


def assess_adequacy(
    sweeps: pd.DataFrame, networks: dict[str, pd.DataFrame], measurer: Measuring
) -> tuple[dict[str, Any], pd.DataFrame]:
    """Return each method's threshold and results, and the scans that the chosen one accepts.

    Args:
        sweeps: The held-out scans, indexed by case.
        networks: Each classifier's rows, likewise.
    """
    # As in measuring, a scan with an objection against it is declined whatever a network says.
    scores = {CRITERIA: sweeps["criteria"]} | {
        name: rows["score"].reindex(sweeps.index).where(sweeps["objection"].isna(), 0.0)
        for name, rows in networks.items()
    }
    methods = {name: _assess(sweeps, score, measurer.threshold) for name, score in scores.items()}
    for name, rows in networks.items():
        methods[name]["network_auc"] = _aucs(sweeps[sweeps["role"] == "test"], rows["score"])
        if "slices_right" in rows:
            share = rows["slices_adequate"].mean()
            methods[name]["slices"] = {
                "accuracy": rows["slices_right"].mean(),
                "commoner_class": max(share, 1 - share),
            }

    def merit(name: str) -> float:
        return np.nan_to_num(methods[name]["validation_auc"]) + _MARGIN_OVER_CRITERIA * (
            name == CRITERIA
        )

    labels = sweeps.loc[sweeps["role"] == "test", "adequacy"].dropna()
    share = (labels == "yes").mean()
    chosen = max(methods, key=merit) if measurer.adequacy == "best" else measurer.adequacy
    is_accepted = sweeps["objection"].isna() & (scores[chosen] >= methods[chosen]["threshold"])
    return {
        "chosen": chosen,
        "test_labels": labels.value_counts().to_dict(),
        "commoner_class_accuracy": max(share, 1 - share),
        "methods": methods,
    }, sweeps[is_accepted]


def _assess(
    sweeps: pd.DataFrame, score: pd.Series[float], threshold: float | None
) -> dict[str, Any]:
    is_yes = sweeps["adequacy"] == "yes"
    is_test = sweeps["role"] == "test"
    validation = (sweeps["role"] == "validation") & sweeps["adequacy"].notna()
    if threshold is None:
        threshold = youden_threshold(is_yes[validation].to_numpy(), score[validation].to_numpy())
    keeps = score >= threshold
    return {
        "threshold": threshold,
        "validation_auc": auc(is_yes[validation].to_numpy(), score[validation].to_numpy()),
        "auc": _aucs(sweeps[is_test], score),
        "accuracy": (keeps == is_yes)[is_test & sweeps["adequacy"].notna()].mean(),
        "scores": score[is_test].to_dict(),
        "kept": sweeps.index[is_test & keeps].tolist(),
    }


def _aucs(test: pd.DataFrame, score: pd.Series[float]) -> dict[str, Any]:
    return {
        name: _auc(test[test["adequacy"].isin(["yes", *bad])], score)
        for name, bad in SUBSETS.items()
    }


def _auc(rows: pd.DataFrame, score: pd.Series[float]) -> dict[str, Any]:
    is_yes, values = (rows["adequacy"] == "yes").to_numpy(), score[rows.index].to_numpy()
    interval = bootstrap_ci95(
        lambda some: auc(is_yes[some], values[some]), rows["patient_id"].to_numpy()
    )
    return {"value": auc(is_yes, values), "ci95": interval, "cases": len(rows)}
