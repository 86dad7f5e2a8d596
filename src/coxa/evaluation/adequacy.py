"""Choosing an adequacy method and its threshold on validation patients, and testing them all."""

import numpy as np
import pandas as pd

from coxa.core.arrays import Floats, Mask
from coxa.evaluation.results import AdequacyResults, Auc, Classifier
from coxa.metrics.significance import auc, bootstrap_ci95
from coxa.settings.workflow import Measuring
from coxa.subject.card import CRITERIA

DEFAULT_THRESHOLD = 0.3
# The thesis's two test subsets, by the labels that each counts as inadequate.
SUBSETS = {"without_maybe": ["no"], "maybe_as_no": ["maybe", "no"]}

_MAX_ADEQUATE_DECLINED = 0.04
_MIN_OF_EACH_CLASS = 5
# The criteria need no training and give reasons, so a network must clearly beat them.
_MARGIN_OVER_CRITERIA = 0.02


def youden_threshold(is_adequate: Mask, scores: Floats) -> float:
    """Return the cut with the greatest sensitivity plus specificity, midway between two scores.

    It is lowered, if need be, until it declines no more than 4% of the adequate scans that have
    a score.
    """
    levels = np.unique(scores)
    if len(levels) < 2 or min(is_adequate.sum(), (~is_adequate).sum()) < _MIN_OF_EACH_CLASS:
        return DEFAULT_THRESHOLD
    cuts = (levels[:-1] + levels[1:]) / 2
    rejected = [
        np.searchsorted(np.sort(scores[group]), cuts) / group.sum()
        for group in (~is_adequate, is_adequate)
    ]
    is_allowed = rejected[1] <= rejected[1][0] + _MAX_ADEQUATE_DECLINED
    return float(cuts[np.argmax((rejected[0] - rejected[1])[is_allowed])])


def assess_adequacy(
    scans: pd.DataFrame, networks: dict[str, pd.DataFrame], measurer: Measuring
) -> tuple[AdequacyResults, pd.DataFrame]:
    """Return each method's threshold and results, and the scans that the chosen one accepts.

    Args:
        scans: The held-out scans, indexed by case.
        networks: Each classifier's rows, likewise.
    """
    # As in measuring, a scan with an objection against it is declined whatever a network says.
    scores = {CRITERIA: scans["criteria"]} | {
        name: rows["score"].reindex(scans.index).where(scans["objection"].isna(), 0.0)
        for name, rows in networks.items()
    }
    methods = {name: _assess(scans, score, measurer.threshold) for name, score in scores.items()}
    for name, rows in networks.items():
        methods[name].network_auc = _aucs(scans[scans["role"] == "test"], rows["score"])
        if "slices_right" in rows:
            share = rows["slices_adequate"].mean()
            methods[name].slices = {
                "accuracy": rows["slices_right"].mean(),
                "commoner_class": max(share, 1 - share),
            }

    def merit(name: str) -> float:
        return np.nan_to_num(methods[name].validation_auc or 0) + _MARGIN_OVER_CRITERIA * (
            name == CRITERIA
        )

    labels = scans.loc[scans["role"] == "test", "adequacy"].dropna()
    share = (labels == "yes").mean()
    chosen = max(methods, key=merit) if measurer.adequacy == "best" else measurer.adequacy
    return AdequacyResults(
        chosen=chosen,
        test_labels=labels.value_counts().to_dict(),
        commoner_class_accuracy=max(share, 1 - share),
        methods=methods,
    ), scans[_is_accepted(scans, scores[chosen], methods[chosen].threshold)]


def _is_accepted(scans: pd.DataFrame, score: pd.Series[float], threshold: float) -> pd.Series[bool]:
    return scans["objection"].isna() & (score >= threshold)


def _assess(scans: pd.DataFrame, score: pd.Series[float], threshold: float | None) -> Classifier:
    is_yes = scans["adequacy"] == "yes"
    is_test = scans["role"] == "test"
    validation = (scans["role"] == "validation") & scans["adequacy"].notna()
    if threshold is None:
        threshold = youden_threshold(is_yes[validation].to_numpy(), score[validation].to_numpy())
    keeps = score >= threshold
    return Classifier(
        threshold=threshold,
        validation_auc=auc(is_yes[validation].to_numpy(), score[validation].to_numpy()),
        auc=_aucs(scans[is_test], score),
        accuracy=(keeps == is_yes)[is_test & scans["adequacy"].notna()].mean(),
        scores=score[is_test].to_dict(),
        kept=scans.index[is_test & _is_accepted(scans, score, threshold)].tolist(),
    )


def _aucs(test: pd.DataFrame, score: pd.Series[float]) -> dict[str, Auc]:
    return {
        name: _auc(test[test["adequacy"].isin(["yes", *bad])], score)
        for name, bad in SUBSETS.items()
    }


def _auc(rows: pd.DataFrame, score: pd.Series[float]) -> Auc:
    is_yes, values = (rows["adequacy"] == "yes").to_numpy(), score[rows.index].to_numpy()
    interval = bootstrap_ci95(
        lambda some: auc(is_yes[some], values[some]), rows["patient_id"].to_numpy()
    )
    return Auc(value=auc(is_yes, values), ci95=interval, cases=len(rows))
