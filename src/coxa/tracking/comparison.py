"""What changed between two pipeline runs, and whether it is better."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from coxa.core.errors import InputError
from coxa.evaluation.measurements import adequate_test_scans
from coxa.evaluation.outcome import Outcome
from coxa.io.records import read_records
from coxa.metrics.significance import mean_ci95

CASES = "cases.json"

_PAIRED_METRICS = ("dice", "hd95_mm", "centre_mm")
_VERSIONS = ("commit", "code", "data", "split")


@dataclass(frozen=True)
class Difference:
    """One metric's means over the cases that both runs scored; `change` is second minus first."""

    metric: str
    cases: int
    first: float
    second: float
    change: float
    ci95: tuple[float, float] | None
    verdict: str


@dataclass(frozen=True)
class RunComparison:
    first: str
    second: str
    changed: dict[str, tuple[str | None, str | None]]
    same_test_set: bool
    differences: list[Difference]

    @property
    def caveat(self) -> str | None:
        if self.same_test_set:
            return None
        ending = (
            "Only the scans that both have are compared."
            if self.differences
            else "No scan can be paired."
        )
        return f"The two runs had different test sets. {ending}"


def case_metrics(outcome: Outcome) -> Iterator[dict[str, Any]]:
    """Yield each test case's metrics under a hash of its content, by which runs are paired."""
    index = outcome.index.assign(infant=outcome.index["patient_id"].factorize()[0])

    def rows(metric: str, values: pd.Series[Any]) -> Iterator[dict[str, Any]]:
        for case, value in values.dropna().items():
            yield {
                "metric": metric,
                "value": float(value),
                **index.loc[case, ["content", "infant"]],
            }

    scans = adequate_test_scans(outcome.scans)
    yield from rows("measurer.unmeasured", scans[outcome.main_measure].isna())
    for name in (name for name in outcome.measures if f"true_{name}" in scans):
        yield from rows(
            f"measurer.{name}_error", (scans[name].astype(float) - scans[f"true_{name}"]).abs()
        )
    for comparison, found in outcome.comparisons.items():
        for method in (method for method in found.methods if method in outcome.settings.methods):
            scores = outcome.scores(comparison, method).set_index("case")
            for metric in (metric for metric in _PAIRED_METRICS if metric in scores):
                yield from rows(f"{method}.{comparison}.{metric}", scores[metric])


def latest_runs(client: Any, experiment: str, count: int) -> list[str]:
    """Return the last finished pipeline runs, oldest first."""
    found = client.get_experiment_by_name(experiment)
    wanted = "tags.`coxa.test_set` != '' and tags.`coxa.pipeline` != '' and status = 'FINISHED'"
    runs = client.search_runs([found.experiment_id], wanted, max_results=count) if found else []
    if len(runs) < count:
        raise InputError(
            f"the experiment {experiment!r} has {len(runs)} finished run(s). "
            "Name two runs to compare."
        )
    return [run.info.run_id for run in reversed(runs)]


def compare_runs(client: Any, first: str, second: str) -> RunComparison:
    before, after = (client.get_run(run_id).data for run_id in (first, second))
    cases = [_cases(client, run_id) for run_id in (first, second)]
    old, new = (
        {**run.params, **{name: run.tags.get(f"coxa.{name}") for name in _VERSIONS}}
        for run in (before, after)
    )
    changed = {
        name: (old.get(name), new.get(name))
        for name in sorted(old | new)
        if old.get(name) != new.get(name)
    }
    is_same = before.tags["coxa.test_set"] == after.tags["coxa.test_set"]
    return RunComparison(first, second, changed, is_same, paired_differences(*cases))


def paired_differences(first: pd.DataFrame, second: pd.DataFrame) -> list[Difference]:
    """Pair two runs' case metrics. Intervals are from a bootstrap over infants."""
    if first.empty or second.empty:
        return []
    keys = ["metric", "content"]
    pairs = first.drop_duplicates(keys).merge(second.drop_duplicates(keys), on=keys)
    differences = []
    for metric, rows in pairs.groupby("metric", sort=False):
        change = (rows["value_y"] - rows["value_x"]).to_numpy()
        interval = mean_ci95(change, rows["infant_y"].to_numpy())
        verdict = "unclear" if change.any() else "same"
        if interval and interval[0] * interval[1] > 0:
            verdict = "better" if (interval[0] > 0) == str(metric).endswith("dice") else "worse"
        means = float(rows["value_x"].mean()), float(rows["value_y"].mean())
        differences.append(
            Difference(str(metric), len(rows), *means, float(change.mean()), interval, verdict)
        )
    return differences


def _cases(client: Any, run_id: str) -> pd.DataFrame:
    if CASES not in {artifact.path for artifact in client.list_artifacts(run_id)}:
        raise InputError(
            f"run {run_id}: is not a finished pipeline run. Name a parent run, "
            "not one of its stages."
        )
    with tempfile.TemporaryDirectory() as folder:
        return read_records(Path(client.download_artifacts(run_id, CASES, folder)))
