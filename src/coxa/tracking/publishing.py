"""Putting a finished run before its reviewers: its figures, its measurer and its review."""

import contextlib
import tempfile
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from coxa.cohort.prepared import Prepared
from coxa.core import layout
from coxa.core.errors import InputError
from coxa.evaluation.outcome import Outcome
from coxa.inference.card import network_checksum
from coxa.io.records import write_records
from coxa.measurement.measurer import Measurer
from coxa.tracking.comparison import (
    CASES,
    DELIVERED_TAG,
    RunComparison,
    case_metrics,
    compare_runs,
    finished_runs,
)
from coxa.tracking.note import IN_FULL, Review, run_link
from coxa.tracking.promotion import validation_scans, validation_score
from coxa.tracking.provenance import earlier_trainings, log_datasets
from coxa.tracking.registry import register
from coxa.tracking.tracker import Run, as_metrics

_NO_VALIDATION = (
    " There are no adequate validation scans, and test scans may not choose a champion. "
    "Set split.validation_fold, or move the alias yourself in MLflow."
)


def publish(outcome: Outcome, pipeline: Run) -> dict[str, Any] | None:
    """Return the registry's verdict and the run's page; None if MLflow has failed."""
    pipeline.log_tags({"coxa": outcome.lineage, DELIVERED_TAG: str(outcome.delivery)})
    pipeline.log_metrics(outcome.headlines())
    with tempfile.TemporaryDirectory() as folder:
        write_records(Path(folder, CASES), case_metrics(outcome))
        pipeline.log_files(
            Path(folder, CASES), layout.REPORTS / "index.html", layout.REPORTS / "metrics.json"
        )
    for name, picture in outcome.pictures().items():
        pipeline.log_files(picture, under=f"overlays/{name}")
    return pipeline.call(partial(_review, outcome))


def _review(outcome: Outcome, client: Any, run_id: str) -> dict[str, Any]:
    run = client.get_run(run_id)
    experiment = run.info.experiment_id
    datasets = log_datasets(client, run_id, outcome.index, outcome.origin)
    entry = _register(outcome, client, run_id, datasets["test"])

    previous = next(iter(finished_runs(client, experiment, 1)), None)
    roles = {"the previous run": previous, "the champion": entry.get("rival_run")}
    if previous == entry.get("rival_run"):
        roles = {"the previous run, the champion's": previous}
    checksums = {name: network_checksum(layout.MODELS / name) for name in outcome.settings.methods}
    review = Review(
        experiment,
        run_id,
        entry["verdict"],
        str(outcome.delivery),
        {role: own for role, other in roles.items() if (own := _compared(client, other, run_id))},
        earlier_trainings(client, run, checksums),
    )
    client.log_text(run_id, review.markdown(), IN_FULL)
    client.set_tag(run_id, "mlflow.note.content", review.description())
    return entry | {"page": run_link(experiment, run_id)}


def _register(outcome: Outcome, client: Any, run_id: str, test_set: Any) -> dict[str, Any]:
    name = outcome.settings.tracking.registered_model
    if name is None:
        return {"verdict": "Nothing was registered."}
    judge = partial(validation_score, prepared=Prepared(layout.PREPARED))
    entry = asdict(register(client, run_id, name, Measurer(layout.MODELS), judge))
    if not (entry["is_champion"] or validation_scans(outcome.index).any()):
        entry["verdict"] += _NO_VALIDATION
    metrics = as_metrics(
        {"delivered": outcome.delivery.headline()},
        model_id=entry["model_id"],
        dataset_name=test_set.name,
        dataset_digest=test_set.digest,
    )
    client.log_batch(run_id, metrics=metrics)
    return entry


def _compared(client: Any, other: str | None, run_id: str) -> RunComparison | None:
    """Return None for a run that is not there to compare with, such as a model logged by hand."""
    from mlflow.exceptions import MlflowException

    with contextlib.suppress(InputError, MlflowException):
        if other and other != run_id:
            return compare_runs(client, other, run_id)
    return None
