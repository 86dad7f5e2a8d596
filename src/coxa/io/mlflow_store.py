"""Reaching MLflow: quietly, without telemetry, and without waiting long for a dead server."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from coxa.core.errors import InputError

LOCAL_STORE = Path("mlflow.db")

_ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    # By default a server that is down blocks for four minutes.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "10",
}


def quieten() -> None:
    """Turn off MLflow's telemetry and chatter. Call it before MONAI, which imports MLflow."""
    for name, value in _ENVIRONMENT.items():
        os.environ.setdefault(name, value)


def connect(uri: str | None = None) -> Any:
    """Return a client of a server, of MLFLOW_TRACKING_URI, or of the workspace's own store."""
    quieten()
    import mlflow

    mlflow.set_tracking_uri(
        uri or os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{LOCAL_STORE.absolute()}"
    )
    return mlflow.MlflowClient()


@contextmanager
def asking_mlflow(what: str, uri: str | None = None) -> Iterator[Any]:
    """Yield a client for reading, and turn MLflow's failures into refusals."""
    if not (uri or os.environ.get("MLFLOW_TRACKING_URI") or LOCAL_STORE.exists()):
        raise InputError(
            f"{what}: there is no MLflow store here. Go to a workspace, or set MLFLOW_TRACKING_URI."
        )
    try:
        yield connect(uri)
    except InputError, ModuleNotFoundError:
        raise
    except Exception as error:  # its message may hold the address, and so a password
        code = getattr(error, "error_code", None)
        is_absent = code in ("RESOURCE_DOES_NOT_EXIST", "INVALID_PARAMETER_VALUE")
        cause = (
            "MLflow does not have it"
            if is_absent
            else f"MLflow cannot be reached ({code or type(error).__name__})"
        )
        raise InputError(f"{what}: {cause}. Check the name, and the tracking address.") from None


def download_measurer(address: str, folder: Path) -> Path:
    """Fetch `models:/NAME@ALIAS` and return its model folder. None of the model's code is run."""
    with asking_mlflow(address):
        import mlflow

        return (
            Path(mlflow.artifacts.download_artifacts(address, dst_path=str(folder)))
            / "artifacts"
            / "models"
        )
