"""Model cards: all that is needed to run a folder of exported networks."""

import hashlib
import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from coxa.core.scan import Kind
from coxa.core.structures import TARGETS
from coxa.errors import InputError
from coxa.io.files import write_json
from coxa.io.guards import read_text, reading

FORMAT = 3  # format 2 lacks the checksums, and format 1 all the fields that have defaults here
NETWORK_FILE = "model.onnx"
NETWORK_CARD = "card.json"
MEASURER_CARD = "measurer.json"
CRITERIA = "criteria"  # the adequacy method that needs no network


def network_checksum(folder: Path) -> str:
    """Return the SHA-256 of the network in a folder."""
    path = folder / NETWORK_FILE
    with reading(path, "an ONNX network"), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def verify_network(folder: Path, checksum: str | None, card: Path) -> None:
    """Refuse a network other than the one that a card was written for. Older cards do not say."""
    if checksum not in (None, network_checksum(folder)):
        raise InputError(
            f"{folder / NETWORK_FILE}: does not have the checksum in {card}: it was replaced, "
            "retrained or damaged. Copy the whole model folder again, or run `dvc repro`."
        )


def _is_target(name: str) -> str:
    if name not in TARGETS:
        raise ValueError(f"is not one of {', '.join(TARGETS)}")
    return name


Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$")]
Task = Literal["segment", "sphere", "adequacy", "slices", "pretrain"]
Structure = Annotated[str, AfterValidator(_is_target)]
Sight = Literal["image", "regions"]
Subject = Literal["hip", "legs"]
Cutoffs = dict[Structure, Annotated[float, Field(gt=0, lt=1)]]  # by default a half
Channel = Literal[
    "echo",
    "clahe",
    "echo_before",
    "echo_after",
    "phase_symmetry",
    "shadow",
    "pelvis",
    "femoral_head",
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
    """One network, and its preprocessing: `channels` on a canvas of `size`.

    Attributes:
        unlearnt: Those of `structures` that no training case labelled; their outputs mean nothing.
        sees: The whole image, or each of a leg's regions.
        looks_closer: Whether a frame whose hip is small is segmented again, cropped to the hip.
        checksum: The SHA-256 of the network's file.
    """

    task: Task
    size: Size
    channels: tuple[Channel, ...]
    structures: tuple[Structure, ...] = ()
    cutoffs: Cutoffs = {}
    unlearnt: tuple[Structure, ...] = ()
    sees: Sight = "image"
    looks_closer: bool = False
    checksum: str | None = None

    @property
    def learnt(self) -> list[str]:
        return [name for name in self.structures if name not in self.unlearnt]


class Calibration(BaseModel):
    """What turns a scan's hardness into 95% intervals.

    Attributes:
        patients: How many calibration patients had a measured scan and a reference.
        multiples: For each measure that enough of them had, its half-width over the hardness.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    patients: int = 0
    multiples: dict[str, Annotated[float, Field(ge=0, allow_inf_nan=False)]] = {}


class MeasurerCard(_Card):
    """Which networks measure together.

    Attributes:
        segmenters: The network that finds each structure; for legs, `regions` and `bones`.
        adequacy_method: `criteria`, or a network.
        adequacy_threshold: The least score that is measured.
        tried_on: What the model has been trained and tested on.
        checksums: The SHA-256 of each network, for which the threshold and the calibration hold.
    """

    kind: Kind
    subject: Subject = "hip"
    segmenters: dict[Name, Name]
    adequacy_method: Name = CRITERIA
    adequacy_threshold: float = Field(0.5, ge=0, le=1)
    calibration: Calibration = Calibration()
    tried_on: str | None = None
    checksums: dict[Name, str] = {}

    @property
    def networks(self) -> list[str]:
        return sorted({*self.segmenters.values(), self.adequacy_method} - {CRITERIA})
