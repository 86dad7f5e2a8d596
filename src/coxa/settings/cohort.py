"""The shape of a simulated study."""

from typing import Literal

from pydantic import Field, PositiveInt

from coxa.settings.section import Section


class Cohort(Section):
    """What to simulate.

    Attributes:
        kind: 3D sweeps of hips, 2D stills of hips, or radiographs of legs.
        sweeps: In each exam; for frames, the number of stills.
        doubtful, inadequate: The expected shares of sweeps labelled "maybe" and "no". An
            inadequate radiograph has its hips or its ankles cut off.
        voxel_mm, pixel_mm: The spacing of volumes, and roughly that of radiographs.
        head_labels: Whether the head is labelled by a mask, or by key points as in the thesis.
        variety: Of volumes' anatomy, probes and fields of view. That of frames is always wide.
        echo: `pulses` is the second echo model, which is for testing.
        first_patient: Cohorts of one seed have the same patients unless their numbers differ.
    """

    kind: Literal["volumes", "frames", "legs"] = "volumes"
    patients: int = Field(8, ge=1, le=10_000)
    exams: PositiveInt = 2
    sweeps: PositiveInt = 2
    doubtful: float = Field(0.12, ge=0, le=0.5)
    inadequate: float = Field(0.15, ge=0, le=0.5)
    voxel_mm: float = Field(0.4375, ge=0.1, le=0.9)
    pixel_mm: float = Field(0.6, ge=0.1, le=1.5)
    head_labels: Literal["mask", "points"] = "mask"
    variety: Literal["usual", "wide"] = "usual"
    echo: Literal["speckle", "pulses"] = "speckle"
    first_patient: PositiveInt = 1
