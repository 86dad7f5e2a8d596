"""What changed between two pipeline runs, and whether it is better."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from coxa.core.errors import InputError
from coxa.evaluation.outcome import Outcome
from coxa.io.records import read_records
from coxa.metrics.significance import mean_ci95
from coxa.subject.measures import TRUE

CASES = "cases.json"
DELIVERED_TAG = "coxa.delivered"
KEY = (
    "unmeasured, abnormal_missed and inadequate_measured are shares of the adequate, the abnormal "
    "and the other scans. The measurer's errors are of the scans that both runs answer."
)

_PAIRED_METRICS = ("dice", "hd95_mm", "centre_mm")
_VERSIONS = ("data", "split", "code", "commit")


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
    """Two runs side by side.

    Attributes:
        names: Each run's own.
        delivered: For each, a sentence on what its measurer delivers; None of an earlier release.
    """

    first: str
    second: str
    changed: dict[str, tuple[str | None, str | None]]
    same_test_set: bool
    differences: list[Difference]
    names: tuple[str, str]
    delivered: tuple[str | None, str | None]
    same_gating: bool = True

    @property
    def caveat(self) -> str | None:
        caveats = []
        if not self.same_test_set:
            ending = "Only the scans that both have are compared."
            caveats += [
                "The two runs had different test sets.",
                ending if self.differences else "No scan can be paired.",
            ]
        if not self.same_gating:
            caveats.append("A run from before coxa 0.4 counts declined scans as measured.")
        return " ".join(caveats) or None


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

    delivery, scans = outcome.delivery, outcome.delivery.scans
    is_adequate, is_answered = scans["is_adequate"], scans["is_answered"]
    is_abnormal = delivery.is_abnormal(scans["reference"]) & is_adequate
    yield from rows("measurer.unmeasured", ~is_answered[is_adequate])
    yield from rows("measurer.abnormal_missed", ~delivery.is_abnormal(scans["value"])[is_abnormal])
    yield from rows("measurer.inadequate_measured", is_answered[~is_adequate])
    for name in outcome.measures:
        errors = (scans[name].astype(float) - scans[TRUE + name].astype(float)).abs()
        yield from rows(f"measurer.{name}_error", errors[is_answered])
    for comparison, found in outcome.comparisons.items():
        for method in (method for method in found.methods if method in outcome.settings.methods):
            scores = outcome.scores(comparison, method).set_index("case")
            for metric in (metric for metric in _PAIRED_METRICS if metric in scores):
                yield from rows(f"{method}.{comparison}.{metric}", scores[metric])


def finished_runs(client: Any, experiment_id: str, count: int) -> list[str]:
    """Return up to so many of the last finished pipeline runs, oldest first."""
    wanted = "tags.`coxa.test_set` != '' and tags.`coxa.pipeline` != '' and status = 'FINISHED'"
    runs = client.search_runs([experiment_id], wanted, max_results=count)
    return [run.info.run_id for run in reversed(runs)]


def latest_runs(client: Any, experiment: str, count: int) -> list[str]:
    """Return the last `count` finished pipeline runs, oldest first.

    Raises:
        InputError: There are fewer.
    """
    found = client.get_experiment_by_name(experiment)
    runs = finished_runs(client, found.experiment_id, count) if found else []
    if len(runs) < count:
        raise InputError(
            f"the experiment {experiment!r} has {len(runs)} finished run(s). "
            "Name two runs to compare."
        )
    return runs


def compare_runs(client: Any, first: str, second: str) -> RunComparison:
    runs = [client.get_run(run_id) for run_id in (first, second)]
    cases = [_cases(client, run_id) for run_id in (first, second)]
    before, after = (run.data.tags for run in runs)
    old, new = (
        {name: run.data.tags.get(f"coxa.{name}") for name in _VERSIONS} | run.data.params
        for run in runs
    )
    names = [*_VERSIONS, *sorted((old | new).keys() - _VERSIONS)]
    return RunComparison(
        first,
        second,
        {name: (old.get(name), new.get(name)) for name in names if old.get(name) != new.get(name)},
        before["coxa.test_set"] == after["coxa.test_set"],
        paired_differences(*cases),
        (runs[0].info.run_name, runs[1].info.run_name),
        (before.get(DELIVERED_TAG), after.get(DELIVERED_TAG)),
        same_gating=(DELIVERED_TAG in before) == (DELIVERED_TAG in after),
    )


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
