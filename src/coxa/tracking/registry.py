"""The measurer as one MLflow model, and its `champion` alias."""

import shutil
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from coxa.core.errors import InputError
from coxa.measurement.measurer import Measurer
from coxa.subject.card import MEASURER_CARD
from coxa.tracking.promotion import DECLINED_COST_DEG, ValidationScore

__loads__ = ("tracking/serving.py",)
ALIAS = "champion"


@dataclass(frozen=True)
class Registration:
    """A new version. `rival_run` is the pipeline run of the champion that it was held against."""

    version: int
    is_champion: bool
    verdict: str
    rival_run: str | None
    model_id: str


def register(
    client: Any,
    run_id: str,
    name: str,
    measurer: Measurer,
    judge: Callable[[Measurer], ValidationScore],
) -> Registration:
    """Register a measurer as a new version, and make it the champion if it is no worse."""
    if not client.search_registered_models(f"name = '{name}'"):
        client.create_registered_model(name, description="Research software, not a medical device.")
    reigning = client.get_registered_model(name).aliases.get(ALIAS)
    rival_run = reigning and client.get_model_version(name, reigning).run_id
    wins, reason = (
        _challenge(measurer, f"models:/{name}/{reigning}", judge)
        if reigning
        else (True, "it is the first")
    )

    tags = {key: str(value) for key, value in measurer.card.lineage.items()}
    model = _log_model(client, run_id, name, measurer, tags)
    number = client.create_model_version(
        name, f"models:/{model}", run_id, tags, description=reason, model_id=model
    ).version
    if wins:
        client.set_registered_model_alias(name, ALIAS, number)
    verdict = f"Version {number} of {name} is {'now' if wins else 'not'} the {ALIAS}: {reason}."
    return Registration(int(number), wins, verdict, rival_run, model)


def _log_model(
    client: Any, run_id: str, name: str, measurer: Measurer, tags: dict[str, str]
) -> str:
    """Log the measurer as a model that the run has made, and return its id."""
    from mlflow.entities import LoggedModelOutput

    run = client.get_run(run_id)
    source = {key: own for key, own in run.data.tags.items() if key.startswith("mlflow.source.")}
    # A logged model's name may not hold a dot.
    model = client.create_logged_model(
        run.info.experiment_id, name.replace(".", "-"), run_id, tags | source
    )
    with tempfile.TemporaryDirectory() as folder:
        _save(measurer, Path(folder))
        client.log_model_artifacts(model.model_id, f"{folder}/measurer")
    client.finalize_logged_model(model.model_id, "READY")
    client.log_outputs(run_id, [LoggedModelOutput(model.model_id, step=0)])
    return model.model_id


def _challenge(
    measurer: Measurer, address: str, judge: Callable[[Measurer], ValidationScore]
) -> tuple[bool, str]:
    try:
        theirs = judge(Measurer(address))
    except InputError:
        return False, "the champion cannot be loaded, or cannot read this study's kind of scan"
    ours = judge(measurer)
    scans = (
        f"on the validation scans, where each costs its error or if declined {DECLINED_COST_DEG:g}°"
    )
    return ours.is_no_worse_than(theirs), f"{scans}, it has {ours}, and the champion {theirs}"


def _save(measurer: Measurer, folder: Path) -> None:
    import mlflow.pyfunc
    from mlflow.models import ModelSignature
    from mlflow.types import ColSpec, Schema
    from mlflow.types.schema import AnyType

    for network in measurer.card.networks:
        shutil.copytree(measurer.folder / network, folder / "models" / network)
    shutil.copy(measurer.folder / MEASURER_CARD, folder / "models")
    inputs = [
        ColSpec("string", "name"),
        ColSpec("binary", "content"),
        ColSpec(AnyType(), "spacing_mm", required=False),
        ColSpec(AnyType(), "age_days", required=False),
    ]
    warnings.filterwarnings("ignore", ".*input example")  # an example would be somebody's scan
    mlflow.pyfunc.save_model(
        folder / "measurer",
        python_model=str(Path(__file__).with_name("serving.py")),
        artifacts={"models": str(folder / "models")},
        signature=ModelSignature(Schema(inputs)),
        # No requirement is named after coxa: an index's package of that name is not this one.
        pip_requirements=[f"mlflow=={version('mlflow')}"],
        metadata={"coxa": version("coxa")},
    )
