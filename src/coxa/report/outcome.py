"""All that a workspace's stages have found, read for the report."""

from pathlib import Path
from typing import Any

import pandas as pd

from coxa import layout
from coxa.cohort.prepared import Prepared
from coxa.evaluation.sweeps import measures_in
from coxa.evaluation.trials import read_trials
from coxa.io.files import read_json
from coxa.io.records import read_records
from coxa.lineage import lineage
from coxa.settings.workflow import Settings

_HEADLINE_METRICS = (
    "dice",
    "dice_dilated",
    "hd95_mm",
    "cai",
    "cdi",
    "centre_mm",
    "radius_mm",
    "alpha_error_deg",
    "beta_error_deg",
    "alpha_within_5",
    "beta_within_5",
    "wrong_type",
)


class Outcome:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.lineage = lineage()
        self.index = Prepared(layout.PREPARED).index
        self.sweeps = read_records(layout.SWEEPS / layout.ROWS).set_index("case")
        self.measures = measures_in(self.sweeps)
        self.main_measure = "HKA" if settings.study.subject == "legs" else "alpha"
        self.adequacy = read_json(layout.ADEQUACY)
        self.clinical = read_json(layout.CLINICAL)
        compared = read_json(layout.COMPARISONS)
        self.comparisons, self.regressors = compared["comparisons"], compared["regressors"]
        self.trials = {name: read_trials(settings, name) for name in settings.methods}
        self.curves = {
            name: pd.read_csv(layout.CURVES / f"{name}.csv") for name in settings.methods
        }

    def scores(self, comparison: str, method: str) -> pd.DataFrame:
        rows = read_records(layout.SCORES / method / layout.ROWS)
        return rows[rows["comparison"] == comparison]

    def pictures(self) -> dict[str, Path]:
        """Return each method's sheet of overlays, and under `measurer` that of the geometry."""
        names = [*self.settings.methods, *self.settings.baselines]
        folders = {"measurer": layout.SWEEPS} | {name: layout.SCORES / name for name in names}
        return {
            name: path
            for name, folder in folders.items()
            if (path := folder / layout.PICTURE).exists()
        }

    def headlines(self) -> dict[str, Any]:
        """Return the figures of `metrics.json`. All are of the test patients."""
        methods: dict[str, Any] = {}
        for comparison, found in self.comparisons.items():
            for name, summary in found["methods"].items():
                means = {
                    key: summary["metrics"][key]["mean"]
                    for key in _HEADLINE_METRICS
                    if key in summary["metrics"]
                }
                methods.setdefault(name, {})[comparison] = (
                    means | summary.get("precisions", {}) | {"failures": summary["failures"]}
                )
        filters, reference = self.clinical["filters"], self.clinical["reference"]
        return {
            "data": "simulated" if self.lineage["is_simulated"] else "real",
            "test_patients": self.index.loc[self.index["role"] == "test", "patient_id"].nunique(),
            "adequate": _study_headlines(filters[reference], self.measures),
            "accepted": _study_headlines(filters[self.clinical["default"]], self.measures),
            "adequacy_auc": {
                name: found["auc"]["maybe_as_no"]["value"]
                for name, found in self.adequacy["methods"].items()
            },
            "intervals": {
                name: {"coverage": found["coverage"], "half_width": found["half_width"][1]}
                for name, found in self.adequacy["intervals"]["measures"].items()
            },
            "methods": methods,
        }


def _study_headlines(study: dict[str, Any], measures: list[str]) -> dict[str, Any]:
    headlines = {"sweeps": study["sweeps"], "unmeasured": study["unmeasured"]}
    for name in measures:
        retest, truth = study[name]["retest"], study[name]["truth"] or {}
        headlines[name] = {
            "icc": retest.get("icc_a1"),
            "sd": retest.get("sd_differences"),
            "mae": truth.get("mae"),
        }
    return headlines
