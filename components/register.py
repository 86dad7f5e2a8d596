"""Put the outcome on the pipeline's MLflow run, register the measurer, and end that run."""

from coxa.core import layout
from coxa.core.errors import InputError
from coxa.core.progress import console
from coxa.evaluation.outcome import Outcome
from coxa.io.files import write_json
from coxa.settings.workflow import Settings
from coxa.tracking.publishing import publish
from coxa.tracking.tracker import Run


def run(settings: Settings, log: Run) -> None:
    outcome, pipeline = Outcome(settings), log.tracker.pipeline
    entry = publish(outcome, pipeline)
    pipeline.end_killed_children()
    pipeline.end()
    if entry is None or log.tracker.failure:  # or the stage would count as done
        raise InputError(
            f"MLflow failed ({log.tracker.failure}), so this run is not published. Its models and "
            "its report are complete. When MLflow is back, run `dvc repro` or submit again."
        )
    write_json(layout.REPORTS / "registry.json", entry)
    console.print(outcome.delivery, entry["verdict"], sep="\n")
    console.print(
        f"With MLflow's UI on port 5000, the run is at http://localhost:5000/{entry['page']}"
    )
