"""What a measurer delivers on the test scans: its answers, and what it declines and misses."""

from typing import Any

import pandas as pd

from coxa.evaluation.measurements import is_undoubted
from coxa.evaluation.results import AdequacyResults
from coxa.subject.measures import TRUE, Measure


class Delivery:
    """The test scans behind the measurer's adequacy gate, by its main measure.

    Attributes:
        scans: Their rows, with `is_answered`, `is_adequate`, `score`, `reference`, and the `value`
            and `error` of those that are answered.
        abnormal: The median `value` of each hip or leg whose reference is outside the normal range,
            unless all its scans were rightly declined.
    """

    def __init__(
        self, scans: pd.DataFrame, adequacy: AdequacyResults, name: str, measure: Measure
    ) -> None:
        test, gate = scans[scans["role"] == "test"], adequacy.methods[adequacy.chosen]
        is_answered = test.index.isin(gate.kept) & test[name].notna()
        value, reference = (
            test[name].astype(float).where(is_answered),
            test[TRUE + name].astype(float),
        )
        self.measure = measure
        self.scans = test.assign(
            is_answered=is_answered,
            is_adequate=is_undoubted(test),
            score=pd.Series(gate.scores),
            value=value,
            reference=reference,
            error=(value - reference).abs(),
        )
        usable = self.scans[self.scans["is_adequate"] | is_answered]
        sides = usable.groupby(["patient_id", "side"], dropna=False)[["value", "reference"]]
        medians = sides.median()
        self.abnormal = medians.loc[self.is_abnormal(medians["reference"]), "value"]

    def is_abnormal(self, values: pd.Series[float]) -> pd.Series[bool]:
        assert self.measure.normal is not None
        return values.notna() & ~values.between(*self.measure.normal)

    @property
    def declined(self) -> pd.DataFrame:
        """The adequate scans that get no answer, the lowest score first."""
        scans = self.scans[self.scans["is_adequate"] & ~self.scans["is_answered"]]
        return scans.sort_values("score", kind="stable")

    @property
    def by_error(self) -> pd.DataFrame:
        """The answered scans that have a reference, the largest error first."""
        return self.scans.dropna(subset="error").sort_values(
            "error", ascending=False, kind="stable"
        )

    @property
    def wrongly_classed(self) -> pd.DataFrame:
        """Those in another class than their reference, the ones wrongly called normal first."""
        scans, band = self.by_error, self.measure.band
        wrong = scans[scans["value"].map(band) != scans["reference"].map(band)]
        return wrong.iloc[self.is_abnormal(wrong["value"]).argsort(kind="stable")]

    def headline(self) -> dict[str, Any]:
        adequate = int(self.scans["is_adequate"].sum())
        return {
            "mae": self.scans["error"].mean(),
            "answered": int(self.scans["is_answered"].sum()),
            "answered_inadequate": int(
                (self.scans["is_answered"] & ~self.scans["is_adequate"]).sum()
            ),
            "adequate": adequate,
            "declined": len(self.declined),
            "declined_share": len(self.declined) / adequate if adequate else None,
            "abnormal": len(self.abnormal),
            "abnormal_missed": int((~self.is_abnormal(self.abnormal)).sum()),
            "abnormal_unanswered": int(self.abnormal.isna().sum()),
        }

    def __str__(self) -> str:
        own, measure = self.headline(), self.measure
        answers = "It answers no test scan that has a reference."
        if scored := len(self.by_error):
            error = f"{own['mae']:.2f}{measure.unit}"
            answers = f"{measure.title} is off by {error} on the {scored} test scans it answers."
        return (
            f"{answers} It declines {own['declined']} of {own['adequate']} adequate scans, and "
            f"misses {own['abnormal_missed']} of {own['abnormal']} {measure.abnormal}."
        )
