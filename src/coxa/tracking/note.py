"""The description on a pipeline run's page in MLflow, which a reviewer reads first."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from coxa.report.blocks import cell, with_interval
from coxa.tracking.comparison import RunComparison

_MAX_ROWS = 16  # MLflow cuts a description at 8,000 characters


def review_note(
    experiment_id: str, run_id: str, verdict: str, comparison: RunComparison | None
) -> str:
    def link(run: str, path: str = "") -> str:
        return f"#/experiments/{experiment_id}/runs/{run}{path}"

    lines = [
        f"[The report]({link(run_id, '/artifacts/index.html')}) · "
        f"[Overlays]({link(run_id, '/artifacts/overlays/measurer/overlays.png')}) · "
        "Research software, not a medical device.",
        f"**{verdict}**" + " The comparison follows." * (comparison is not None),
    ]
    if comparison is not None:
        lines.append(f"### Against [the champion's run]({link(comparison.first)})")
        if comparison.caveat:
            lines.append(f"**{comparison.caveat}**")
        differences = (
            [
                item.metric,
                cell(item.first, 3),
                cell(item.second, 3),
                with_interval(item.change, item.ci95, 3),
                item.verdict,
            ]
            for item in comparison.differences
        )
        lines.append(
            _table(["Test metric", "Champion", "This run", "Change (95%)", "Verdict"], differences)
        )
        changes = ([name, *values] for name, values in comparison.changed.items())
        lines.append(_table(["What changed", "Champion", "This run"], changes))
        lines.append(f"In full: `coxa compare {comparison.first} {comparison.second}`")
    return "\n\n".join(lines)


def _table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    body = [[_as_text(value) for value in row] for row in rows][:_MAX_ROWS]
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *body))


def _as_text(value: Any) -> str:
    """Return a value as inline code, in which nothing is markup."""
    return "`{}`".format(re.sub(r"[`|\s]", " ", cell(value))[:60] or " ")
