"""The card of a measurer: which networks measure together, and its thresholds and calibration."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from coxa.core.scan import Kind
from coxa.core.structures import SUBJECTS, SubjectName
from coxa.inference.card import Card, Name

MEASURER_CARD = "measurer.json"
CRITERIA = "criteria"  # the adequacy method that needs no network
FINDER = "finder"  # among the segmenters, the one that says where on a screen the others look
MIN_CALIBRATION_PATIENTS = 19  # with fewer, no conformal interval of 95% is finite


class Calibration(BaseModel):
    """What turns a scan's interval scale into 95% intervals.

    Attributes:
        patients: How many calibration patients had a measured scan and a reference.
        multiples: For each measure that enough of them had, its half-width over the interval scale.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    patients: int = 0
    multiples: dict[str, Annotated[float, Field(ge=0, allow_inf_nan=False)]] = {}


class MeasurerCard(Card):
    """Which networks measure together.

    Attributes:
        segmenters: The network that finds each structure; for legs, `regions` and `bones`.
        adequacy_method: `criteria`, or a network.
        adequacy_threshold: The least score that is measured.
        certainty_thresholds: How sure the networks must be; by default, as the subject says.
        tried_on: What the model has been trained and tested on.
        checksums: The SHA-256 of each network, for which the threshold and the calibration hold.
    """

    kind: Kind
    subject: SubjectName = SUBJECTS[0]
    segmenters: dict[Name, Name]
    adequacy_method: Name = CRITERIA
    adequacy_threshold: float = Field(0.5, ge=0, le=1)
    certainty_thresholds: dict[str, float] = {}
    calibration: Calibration = Calibration()
    tried_on: str | None = None
    checksums: dict[Name, str] = {}

    def is_calibrated_for(self, scan_is_simulated: bool) -> bool:
        """Return whether the calibration can hold on a scan. One on simulation holds only there."""
        return scan_is_simulated or self.lineage.get("is_simulated") is False

    @property
    def networks(self) -> list[str]:
        return sorted({*self.segmenters.values(), self.adequacy_method} - {CRITERIA})
