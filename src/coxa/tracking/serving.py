"""What `mlflow models serve` runs. MLflow stores this file with the model, and executes it."""

from typing import Any

import pandas as pd
from mlflow.models import set_model
from mlflow.pyfunc import PythonModel

import coxa


class ServedMeasurer(PythonModel):
    """Takes a row for each scan: its file's `name` and `content`; its spacing and age if known."""

    def load_context(self, context: Any) -> None:
        self._measurer = coxa.Measurer(context.artifacts["models"])

    def predict(
        self, context: Any, model_input: pd.DataFrame, params: Any = None
    ) -> list[dict[str, Any]]:
        return coxa.answer_request(self._measurer, model_input)


set_model(ServedMeasurer())
