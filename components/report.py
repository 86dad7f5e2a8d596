"""Write the report and the headline metrics."""

from coxa.core import layout
from coxa.evaluation.outcome import Outcome
from coxa.io.files import write_json, write_text
from coxa.io.tables import write_csv
from coxa.report.page import render_report
from coxa.settings.workflow import Settings
from coxa.tracking.tracker import Run


def run(settings: Settings, log: Run) -> None:
    outcome = Outcome(settings)
    name = log.tracker.pipeline.name or settings.profile
    page, metrics = layout.REPORTS / "index.html", layout.REPORTS / "metrics.json"
    write_text(page, render_report(outcome, name))
    write_json(metrics, outcome.headlines())
    test = outcome.scans[outcome.scans["role"] == "test"]
    write_csv(layout.REPORTS / "sweeps.csv", list(test), test.to_dict("records"))

    log.log_files(page, metrics)
