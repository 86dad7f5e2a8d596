"""The shape of a simulated study."""

from typing import Literal

from pydantic import Field, PositiveInt

from coxa.settings.section import Section


class Cohort(Section):
    """What to simulate.

    Attributes:
        sweeps: In each exam; for frames, the number of stills.
        doubtful, inadequate: The expected shares of sweeps labelled "maybe" and "no".
        voxel_mm: The spacing of volumes.
        head_labels: Whether the head is labelled by a mask, or by key points as in the thesis.
    """

    kind: Literal["volumes", "frames"] = "volumes"
    patients: int = Field(8, ge=1, le=10_000)
    exams: PositiveInt = 2
    sweeps: PositiveInt = 2
    doubtful: float = Field(0.12, ge=0, le=0.5)
    inadequate: float = Field(0.15, ge=0, le=0.5)
    voxel_mm: float = Field(0.4375, ge=0.1, le=0.9)
    head_labels: Literal["mask", "points"] = "mask"
