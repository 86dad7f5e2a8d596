"""What `mlflow models serve` runs. MLflow stores this file with the model, and executes it."""

import re
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.models import set_model
from mlflow.pyfunc import PythonModel

import coxa
from coxa.io.formats import IMAGE_SUFFIXES
from coxa.io.scans import parse_spacing

# Such a header would have the server read one of its own files.
_DETACHED = re.compile(rb"data ?file\s*:|ElementDataFile\s*[=:](?![ \t]*LOCAL\s*\n)", re.IGNORECASE)


class ServedMeasurer(PythonModel):
    """Takes a row for each scan: its file's `name` and `content`; its spacing and age if known."""

    def load_context(self, context: Any) -> None:
        self._measurer = coxa.Measurer(context.artifacts["models"])

    def predict(
        self, context: Any, model_input: pd.DataFrame, params: Any = None
    ) -> list[dict[str, Any]]:
        return [self._measure(row.dropna()) for _, row in model_input.iterrows()]

    def _measure(self, row: "pd.Series[Any]") -> dict[str, Any]:
        name = row["name"]
        suffix = next((suffix for suffix in IMAGE_SUFFIXES if name.lower().endswith(suffix)), "")
        if _DETACHED.search(row["content"]):
            return {
                "scan": name,
                "error": f"{name}: keeps its pixels in another file. Send one file.",
            }
        with tempfile.NamedTemporaryFile(suffix=suffix) as file:
            Path(file.name).write_bytes(row["content"])
            try:
                spacing_mm = parse_spacing(row["spacing_mm"]) if "spacing_mm" in row else None
                scan = coxa.read_scan(file.name, spacing_mm)
                results = self._measurer(scan, row.get("age_days"))
            except ValueError as error:
                return {"scan": name, "error": str(error).replace(file.name, name)}
        return {"scan": name, "kind": scan.kind, "results": [asdict(result) for result in results]}


set_model(ServedMeasurer())
