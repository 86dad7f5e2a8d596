"""Methods side by side: each one's summary, and tests of their differences."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from coxa.evaluation.regions import precisions
from coxa.metrics.significance import anova_p, contrasts, mean_ci95

_NOT_METRICS = ["comparison", "status", "reasons"]


def summarise(rows: pd.DataFrame) -> dict[str, Any]:
    """Summarise one method's rows of one comparison. Failures count, with an overlap of 0."""
    summary: dict[str, Any] = {
        "cases": len(rows),
        "failures": int(rows["status"].isin(["missed", "invented"]).sum()),
        "metrics": {},
    }
    if "box_score" in rows and rows["iou"].notna().any():
        summary["precisions"] = precisions(rows)
    for metric, column in _metrics(rows).items():
        values = column.dropna()
        summary["metrics"][metric] = {
            "cases": len(values),
            "mean": values.mean(),
            "sd": values.std(),
            "ci95": mean_ci95(values.to_numpy(), rows.loc[values.index, "patient_id"].to_numpy()),
        }
    return summary


def compare_methods(scores: dict[str, pd.DataFrame]) -> dict[str, Any]:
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
            tests[metric] = {
                "anova_p": anova_p(by_method),
                "contrasts": [asdict(pair) for pair in pairs],
            }
        methods = {name: summarise(own) for name, own in group.groupby("method", sort=False)}
        found[str(comparison)] = {"infants": infants.nunique(), "methods": methods, "tests": tests}
    return found


def _metrics(rows: pd.DataFrame) -> pd.DataFrame:
    numbers = rows.drop(columns=[*_NOT_METRICS, "case", "patient_id", "method"], errors="ignore")
    return numbers.astype(float).dropna(axis="columns", how="all")
