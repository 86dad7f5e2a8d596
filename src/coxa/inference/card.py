"""Model cards: all that is needed to run a folder of exported networks."""

import hashlib
import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from coxa.core.errors import InputError
from coxa.io.files import write_json
from coxa.io.guards import read_text, reading
from coxa.io.vocabulary import MASK_VALUES, TARGETS

FORMAT = 3  # 2 lacks checksums and certainty thresholds, and 1 every field with a default
NETWORK_FILE = "model.onnx"
NETWORK_CARD = "card.json"
_PICTURES = ("echo", "clahe", "echo_before", "echo_after", "phase_symmetry", "shadow")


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


def _one_of(*names: str) -> AfterValidator:
    def check(name: str) -> str:
        if name not in names:
            raise ValueError(f"is not one of {', '.join(names)}")
        return name

    return AfterValidator(check)


Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$")]
Task = Literal["segment", "sphere", "adequacy", "slices", "pretrain"]
Target = Annotated[str, _one_of(*TARGETS)]
Crop = Literal["image", "regions", "screen", "close_up"]
Cutoffs = dict[Target, Annotated[float, Field(gt=0, lt=1)]]  # by default a half
Channel = Annotated[str, _one_of(*_PICTURES, *MASK_VALUES)]
Size = Annotated[
    tuple[Annotated[int, Field(ge=16, le=2048)], ...], Field(min_length=2, max_length=3)
]


class Card(BaseModel):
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


class NetworkCard(Card):
    """One network, and its preprocessing: `channels` resampled to `size`.

    Attributes:
        unlearnt: Those of `structures` that no training case labelled; their outputs mean nothing.
        sees: The whole image, or each of a leg's regions.
        looks_closer: Whether a frame whose hip is small is segmented again, cropped to the hip.
        checksum: The SHA-256 of the network's file.
    """

    task: Task
    size: Size
    channels: tuple[Channel, ...]
    structures: tuple[Target, ...] = ()
    cutoffs: Cutoffs = {}
    unlearnt: tuple[Target, ...] = ()
    sees: Crop = "image"
    looks_closer: bool = False
    checksum: str | None = None

    @property
    def learnt(self) -> list[str]:
        return [name for name in self.structures if name not in self.unlearnt]
