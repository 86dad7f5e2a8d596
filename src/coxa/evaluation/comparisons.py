"""Methods side by side: each one's summary, and tests of their differences."""

import numpy as np
import pandas as pd

from coxa.evaluation.results import Comparison, Mean, MethodScores, Number, Significance
from coxa.metrics.detection import IOU_THRESHOLDS, average_precision
from coxa.metrics.significance import anova_p, contrasts, mean_ci95

_NOT_METRICS = ["comparison", "status", "reasons"]


def summarise(rows: pd.DataFrame) -> MethodScores:
    """Summarise one method's rows of one comparison. Failures count, with an overlap of 0."""
    metrics = {}
    for metric, column in _metrics(rows).items():
        values = column.dropna()
        ci95 = mean_ci95(values.to_numpy(), rows.loc[values.index, "patient_id"].to_numpy())
        metrics[str(metric)] = Mean(
            cases=len(values), mean=values.mean(), sd=values.std(), ci95=ci95
        )
    failures = int(rows["status"].isin(["missed", "invented"]).sum())
    scores = MethodScores(cases=len(rows), failures=failures, metrics=metrics)
    if "box_score" in rows and rows["iou"].notna().any():
        scores.precisions = precisions(rows)
    return scores


def precisions(rows: pd.DataFrame) -> dict[str, Number]:
    """Return the AP of one region's rows at an IoU of 0.5 and 0.75, and over 0.5 to 0.95."""
    found, references = rows[rows["status"] != "missed"], int((rows["status"] != "invented").sum())
    scores, ious = found["box_score"].to_numpy(float), found["iou"].to_numpy(float)
    each = [average_precision(scores, ious, references, min_iou) for min_iou in IOU_THRESHOLDS]
    return {"ap50": each[0], "ap75": each[5], "ap": float(np.mean(each))}


def compare_methods(scores: dict[str, pd.DataFrame]) -> dict[str, Comparison]:
    """Return {comparison: its methods' summaries and its tests}, from each method's rows."""
    rows = pd.concat(
        [table.assign(method=name) for name, table in scores.items()], ignore_index=True
    )
    if rows.empty:
        return {}
    found = {}
    for comparison, group in rows.groupby("comparison"):
        infants = group.groupby("case")["patient_id"].first()
        tests = {}
        for metric in _metrics(group):
            table = group.pivot(index="case", columns="method", values=metric).reindex(
                infants.index
            )
            by_method = {name: table[name].to_numpy(float) for name in group["method"].unique()}
            pairs = contrasts(by_method, infants.to_numpy())
            tests[metric] = Significance(anova_p=anova_p(by_method), contrasts=pairs)
        methods = {name: summarise(own) for name, own in group.groupby("method", sort=False)}
        found[str(comparison)] = Comparison(infants=infants.nunique(), methods=methods, tests=tests)
    return found


def _metrics(rows: pd.DataFrame) -> pd.DataFrame:
    numbers = rows.drop(columns=[*_NOT_METRICS, "case", "patient_id", "method"], errors="ignore")
    return numbers.astype(float).dropna(axis="columns", how="all")
