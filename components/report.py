"""Write the report and the headline metrics, and end the pipeline's MLflow run."""

from coxa import layout
from coxa.io.files import write_json, write_text
from coxa.io.tables import write_csv
from coxa.report.outcome import Outcome
from coxa.report.page import render_report
from coxa.settings.workflow import Settings
from coxa.tracking import Run

_GUIDE = (
    "Research software, not a medical device. The full report is **Artifacts > index.html**, and "
    "pictures of each method are in **Artifacts > overlays**. Stages and trials are child runs."
)


def run(settings: Settings, log: Run) -> None:
    outcome = Outcome(settings)
    page, metrics = layout.REPORTS / "index.html", layout.REPORTS / "metrics.json"
    write_text(page, render_report(outcome))
    write_json(metrics, outcome.headlines())
    test = outcome.sweeps[outcome.sweeps["role"] == "test"]
    write_csv(layout.REPORTS / "sweeps.csv", list(test), test.to_dict("records"))

    pipeline = log.tracker.pipeline
    pipeline.log_tags({"coxa": outcome.lineage, "mlflow.note.content": _GUIDE})
    pipeline.log_metrics(outcome.headlines())
    pipeline.log_files(page, metrics)
    for name, picture in outcome.pictures().items():
        pipeline.log_files(picture, under=f"overlays/{name}")
    log.log_files(metrics)
    pipeline.end()
