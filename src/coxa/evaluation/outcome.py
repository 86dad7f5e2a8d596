"""All that a workspace's stages have found, read for the report."""

from pathlib import Path
from typing import Any

import pandas as pd

from coxa.cohort.prepared import Prepared
from coxa.core import layout
from coxa.evaluation.delivery import Delivery
from coxa.evaluation.measurements import measures_in, read_measurements
from coxa.evaluation.results import AdequacyResults, Comparisons, Reliability
from coxa.evaluation.trials import read_trials
from coxa.io.lineage import lineage
from coxa.io.records import read_records
from coxa.settings.workflow import Settings

_HEADLINE_METRICS = (
    "dice", "dice_dilated", "hd95_mm", "cai", "cdi", "centre_mm", "radius_mm", "alpha_error_deg",
    "beta_error_deg", "alpha_within_5", "beta_within_5", "wrong_type",
)  # fmt: skip


class Outcome:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.lineage = lineage()
        self.origin = "simulated" if self.lineage["is_simulated"] else "real"
        self.index = Prepared(layout.PREPARED).index
        self.scans = read_measurements()
        self.measures = measures_in(self.scans, settings.subject)
        self.main_measure = next(iter(self.measures))
        self.adequacy = AdequacyResults.read(layout.ADEQUACY)
        main = self.main_measure
        self.delivery = Delivery(self.scans, self.adequacy, main, self.measures[main])
        self.reliability = Reliability.read(layout.CLINICAL)
        compared = Comparisons.read(layout.COMPARISONS)
        self.comparisons, self.regressors = compared.comparisons, compared.regressors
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
        folders = {"measurer": layout.MEASUREMENTS} | {name: layout.SCORES / name for name in names}
        return {
            name: path
            for name, folder in folders.items()
            if (path := folder / layout.PICTURE).exists()
        }

    def headlines(self) -> dict[str, Any]:
        """Return the figures of `metrics.json`. All are of the test patients."""
        methods: dict[str, Any] = {}
        for comparison, found in self.comparisons.items():
            for name, own in found.methods.items():
                means = {
                    key: own.metrics[key].mean for key in _HEADLINE_METRICS if key in own.metrics
                }
                scores = {**means, **own.precisions, "failures": own.failures}
                methods.setdefault(name, {})[comparison] = scores
        classifiers, intervals = self.adequacy.methods, self.adequacy.intervals.measures
        return {
            "data": self.origin,
            "test_patients": self.index.loc[self.index["role"] == "test", "patient_id"].nunique(),
            "delivered": self.delivery.headline(),
            "adequate": self._subset_headlines(self.reliability.reference),
            "accepted": self._subset_headlines(self.reliability.default),
            "adequacy_auc": {
                name: own.auc["maybe_as_no"].value for name, own in classifiers.items()
            },
            "intervals": {
                name: {"coverage": own.coverage, "half_width": own.half_width[1]}
                for name, own in intervals.items()
            },
            "methods": methods,
        }

    def _subset_headlines(self, filter_name: str) -> dict[str, Any]:
        subset = self.reliability.filters[filter_name]
        headlines: dict[str, Any] = {"sweeps": subset.scans, "unmeasured": subset.unmeasured}
        for name in self.measures:
            retest, truth = subset[name].retest, subset[name].truth
            headlines[name] = {
                "icc": retest.icc_a1,
                "sd": retest.sd_differences,
                "mae": truth and truth.mae,
            }
        return headlines
