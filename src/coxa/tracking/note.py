"""The description on a pipeline run's page in MLflow, which a reviewer reads first."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from coxa.report.blocks import cell, with_interval
from coxa.tracking.comparison import KEY, RunComparison

IN_FULL = "review.md"

_MAX_CHARACTERS = 5000  # MLflow's servers keep so many of a tag, or more
_VERDICTS = ("worse", "better", "unclear")


def run_link(experiment_id: str, run_id: str, artifact: str = "") -> str:
    """Return the address of a run's page, within MLflow's UI."""
    path = f"/artifacts/{artifact}" * bool(artifact)
    return f"#/experiments/{experiment_id}/runs/{run_id}{path}?workflowType=machine_learning"


@dataclass(frozen=True)
class Review:
    """What a reviewer is told of a run.

    Attributes:
        comparisons: With earlier runs, by what each is called.
        trainings: The earlier run, or None, of each network that this one did not train.
    """

    experiment_id: str
    run_id: str
    verdict: str
    delivered: str
    comparisons: Mapping[str, RunComparison]
    trainings: Mapping[str, Any]

    def markdown(self, max_rows: int | None = None) -> str:
        report = self._link("The report", artifact="index.html")
        opening = [self._changes(role, own, max_rows) for role, own in self.comparisons.items()]
        opening.append(f"{report}: **{self.delivered}**")
        parts = ["  \n".join(opening), self.verdict]  # MLflow folds all but five lines away
        for role, own in self.comparisons.items():
            parts += self._metrics(role, own, max_rows)
        if any(
            item.verdict != "same" for own in self.comparisons.values() for item in own.differences
        ):
            parts.append(f"_{KEY}_")
        if self.trainings:
            listed = (
                self._link(_code(name), own.info.run_id)
                if own
                else f"{_code(name)} (not in this experiment)"
                for name, own in self.trainings.items()
            )
            parts.append(f"Trained by an earlier run: {', '.join(listed)}.")
        overlays = self._link("Overlays", artifact="overlays/measurer/overlays.png")
        return "\n\n".join([*parts, f"{overlays} · Research software, not a medical device."])

    def description(self) -> str:
        """Return as much of it as MLflow keeps. What is left out is counted, and linked to."""
        texts = (self.markdown(rows) for rows in (None, 24, 16, 12, 8, 4, 2))
        return next((text for text in texts if len(text) <= _MAX_CHARACTERS), self.markdown(0))

    def _changes(self, role: str, comparison: RunComparison, max_rows: int | None) -> str:
        changes = [
            f"{_code(name)} {_code(old)} → {_code(new)}"
            for name, (old, new) in comparison.changed.items()
        ]
        listed = ", ".join([*changes[:max_rows], *self._rest(changes, max_rows)]) or "nothing"
        moved = [
            f"{verdict} in {count}"
            for verdict in _VERDICTS[:2]
            if (count := sum(own.verdict == verdict for own in comparison.differences))
        ]
        outcome = (
            f" It is **{' and '.join(moved)}** of {len(comparison.differences)} metrics."
            if moved
            else ""
        )
        return f"**Changed since {self._link(role, comparison.first)}:** {listed}.{outcome}"

    def _metrics(self, role: str, comparison: RunComparison, max_rows: int | None) -> Iterator[str]:
        yield f"#### Against {role}, {_code(comparison.names[0])}"
        if comparison.caveat:
            yield f"**{comparison.caveat}**"
        if comparison.delivered[0]:
            yield f"Then: {comparison.delivered[0]}"
        rows = [
            [
                _code(own.metric),
                own.cases,
                cell(own.first, 3),
                cell(own.second, 3),
                with_interval(own.change, own.ci95, 3),
                own.verdict,
            ]
            for verdict in _VERDICTS
            for own in comparison.differences
            if own.verdict == verdict
        ]
        if rows[:max_rows]:
            yield _table(
                ["Test metric", "Scans", "Then", "Now", "Change (95%)", "Now is"], rows[:max_rows]
            )
        yield from (f"And {rest}." for rest in self._rest(rows, max_rows))
        if same := len(comparison.differences) - len(rows):
            yield f"{same} {'other ' * bool(rows)}metrics are the same."

    def _rest(self, rows: Sequence[Any], max_rows: int | None) -> list[str]:
        left = len(rows) - len(rows[:max_rows])
        return [self._link(f"{left} more", artifact=IN_FULL)] * bool(left)

    def _link(self, text: str, run_id: str | None = None, artifact: str = "") -> str:
        return f"[{text}]({run_link(self.experiment_id, run_id or self.run_id, artifact)})"


def _table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    # MLflow leaves no room between cells.
    lines = [" &emsp;| ".join(map(str, line)) for line in (headings, *rows)]
    lines.insert(1, " | ".join([":--"] * len(headings)))
    return "\n".join(f"| {line} |" for line in lines)


def _code(value: Any) -> str:
    """Return a value as inline code, in which nothing is markup."""
    text = re.sub(r"[`|\s]", " ", cell(value)) or " "
    return f"`{text if len(text) <= 60 else text[:59] + '…'}`"
