"""Where a run's measurer comes from, in MLflow's own terms, and with no patient's detail."""

import json
from collections.abc import Mapping
from typing import Any

import pandas as pd

from coxa.core import layout
from coxa.io.lineage import fingerprint
from coxa.tracking.tracker import NETWORK_TAG, PARENT_TAG


def log_datasets(client: Any, run_id: str, index: pd.DataFrame, origin: str) -> dict[str, Any]:
    """Log each part of the split by its cases' hash and counts, and return them by role."""
    from mlflow.entities import Dataset, DatasetInput, InputTag

    source = json.dumps({"uri": str(layout.PREPARED)})
    datasets = {
        str(role): Dataset(
            f"{origin} {role}",
            fingerprint(sorted(cases["content"]))[:8],
            "local",
            source,
            profile=json.dumps({"num_rows": len(cases), "patients": cases["patient_id"].nunique()}),
        )
        for role, cases in index.groupby("role")
    }
    client.log_inputs(
        run_id,
        [
            DatasetInput(own, [InputTag("mlflow.data.context", role)])
            for role, own in datasets.items()
        ],
    )
    return datasets


def earlier_trainings(client: Any, run: Any, checksums: Mapping[str, str]) -> dict[str, Any]:
    """Return the run that trained each network that this pipeline run did not train itself.

    It is None if the experiment does not have it.
    """
    found = {}
    for name, checksum in checksums.items():
        wanted = f"tags.`{NETWORK_TAG}` = '{checksum}'"
        trainings = client.search_runs([run.info.experiment_id], wanted)
        if not any(own.data.tags.get(PARENT_TAG) == run.info.run_id for own in trainings):
            found[name] = trainings[0] if trainings else None
    return found
