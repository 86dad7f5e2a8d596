"""Model cards: all that is needed to run a folder of exported networks."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from coxa.core.scan import Kind
from coxa.errors import InputError
from coxa.io.files import write_json
from coxa.io.guards import read_text, reading

FORMAT = 1
NETWORK_FILE = "model.onnx"
NETWORK_CARD = "card.json"
MEASURER_CARD = "measurer.json"
CRITERIA = "criteria"  # the adequacy method that needs no network

Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$")]
Task = Literal["segment", "sphere", "adequacy", "slices"]
Structure = Literal["pelvis", "femoral_head", "ischium", "labrum"]
Cutoffs = dict[Structure, Annotated[float, Field(gt=0, lt=1)]]  # by default a half
Channel = Literal[
    "echo", "echo_before", "echo_after", "phase_symmetry", "shadow", "pelvis", "femoral_head"
]
Size = Annotated[
    tuple[Annotated[int, Field(ge=16, le=2048)], ...], Field(min_length=2, max_length=3)
]


class _Card(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format: int = FORMAT
    notice: str = "Research software, not a medical device."
    lineage: dict[str, Any] = {}

    @classmethod
    def read(cls, path: Path) -> Self:
        with reading(path, "a model card"):
            fields = json.loads(read_text(path))
            if fields["format"] > FORMAT:
                raise InputError(
                    f"{path}: has format {fields['format']}, and this coxa reads up to {FORMAT}. "
                    "Upgrade coxa."
                )
            return cls.model_validate(fields)

    def write(self, path: Path) -> None:
        write_json(path, self.model_dump(mode="json"))


class NetworkCard(_Card):
    """One network, and its preprocessing: `channels` on a canvas of `size`."""

    task: Task
    size: Size
    channels: tuple[Channel, ...]
    structures: tuple[Structure, ...] = ()
    cutoffs: Cutoffs = {}


class MeasurerCard(_Card):
    """Which networks measure together.

    Attributes:
        segmenters: The network that finds each structure.
        adequacy_method: `criteria`, or a network.
        adequacy_threshold: The least score that is measured.
    """

    kind: Kind
    segmenters: dict[Structure, Name]
    adequacy_method: Name = CRITERIA
    adequacy_threshold: float = Field(0.5, ge=0, le=1)

    @property
    def networks(self) -> list[str]:
        return sorted({*self.segmenters.values(), self.adequacy_method} - {CRITERIA})
