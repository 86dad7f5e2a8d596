"""Put the outcome on the pipeline's MLflow run, register the measurer, and end that run."""

import tempfile
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from coxa.cohort.prepared import Prepared
from coxa.core import layout
from coxa.core.errors import InputError
from coxa.core.progress import console
from coxa.evaluation.outcome import Outcome
from coxa.io.files import write_json
from coxa.io.records import write_records
from coxa.measurement.measurer import Measurer
from coxa.settings.workflow import Settings
from coxa.tracking.comparison import CASES, case_metrics, compare_runs
from coxa.tracking.note import review_note
from coxa.tracking.promotion import validation_scans, validation_score
from coxa.tracking.registry import register
from coxa.tracking.tracker import Run

_NO_VALIDATION = (
    " There are no adequate validation scans, and test scans may not choose a champion. "
    "Set split.validation_fold, or move the alias yourself in MLflow."
)


def run(settings: Settings, log: Run) -> None:
    name, pipeline = settings.tracking.registered_model, log.tracker.pipeline
    outcome: dict[str, Any] = {"verdict": "Nothing was registered."}

    def review(client: Any, run_id: str) -> None:
        comparison = None
        if name is not None:
            prepared = Prepared(layout.PREPARED)
            judge = partial(validation_score, prepared=prepared)
            registration = register(client, run_id, name, Measurer(layout.MODELS), judge)
            outcome.update(asdict(registration))
            if not (registration.is_champion or validation_scans(prepared.index).any()):
                outcome["verdict"] += _NO_VALIDATION
            if registration.rival_run not in (None, run_id):
                comparison = compare_runs(client, str(registration.rival_run), run_id)
        experiment = client.get_run(run_id).info.experiment_id
        client.set_tag(
            run_id,
            "mlflow.note.content",
            review_note(experiment, run_id, outcome["verdict"], comparison),
        )

    _publish(Outcome(settings), pipeline)
    pipeline.call(review)
    pipeline.end_killed_children()
    pipeline.end()
    if log.tracker.failure:  # or the stage would count as done
        raise InputError(
            f"MLflow failed ({log.tracker.failure}), so this run is not published. Its models and "
            "its report are complete. When MLflow is back, run `dvc repro` or submit again."
        )
    write_json(layout.REPORTS / "registry.json", outcome)
    console.print(outcome["verdict"])


def _publish(outcome: Outcome, pipeline: Run) -> None:
    pipeline.log_tags({"coxa": outcome.lineage})
    pipeline.log_metrics(outcome.headlines())
    with tempfile.TemporaryDirectory() as folder:
        write_records(Path(folder, CASES), case_metrics(outcome))
        pipeline.log_files(
            Path(folder, CASES), layout.REPORTS / "index.html", layout.REPORTS / "metrics.json"
        )
    for name, picture in outcome.pictures().items():
        pipeline.log_files(picture, under=f"overlays/{name}")
