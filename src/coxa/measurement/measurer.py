"""Measuring with trained networks."""

import os
import tempfile
from pathlib import Path
from typing import Any

from coxa.core import layout
from coxa.core.errors import InputError
from coxa.core.scan import Scan
from coxa.inference.card import verify_network
from coxa.io.files import digest
from coxa.io.mlflow_store import download_measurer
from coxa.subject.age import MATURE_DAYS, Age
from coxa.subject.card import MEASURER_CARD, MeasurerCard
from coxa.subject.protocol import subject_named
from coxa.subject.reading import Reading

BUILTIN = "builtin"


class Measurer:
    """Loads a model and measures scans with it.

    Args:
        models_dir: A folder, `builtin`, or `models:/NAME@ALIAS` in MLflow. By default `./models`
            if that holds anything, and otherwise `builtin`.

    Raises:
        InputError: The folder holds no finished model, or a damaged one.
    """

    def __init__(self, models_dir: str | os.PathLike[str] | None = None) -> None:
        if models_dir is None:
            has_own = any(path.is_file() for path in layout.MODELS.rglob("*"))
            models_dir = layout.MODELS if has_own else BUILTIN
        self.name = str(models_dir)
        self.folder = layout.BUILTIN if models_dir == BUILTIN else Path(models_dir)
        if self.name.startswith("models:/"):
            self._download = tempfile.TemporaryDirectory()  # removed with this object
            self.folder = download_measurer(self.name, Path(self._download.name))
        if not (self.folder / MEASURER_CARD).is_file():
            raise InputError(
                f"{self.name}: holds no trained model ({MEASURER_CARD} is missing). "
                "Run `dvc repro`, name another folder with --models, or give masks with --labels."
            )
        self.card = MeasurerCard.read(self.folder / MEASURER_CARD)
        for name, checksum in self.card.checksums.items():
            verify_network(self.folder / name, checksum, self.folder / MEASURER_CARD)
        self.subject = subject_named(self.card.subject)
        self._reader = self.subject.Reader(self.folder, self.card)

    def digest(self) -> str:
        """Return a hash of the cards and the networks in use."""
        return digest(
            self.folder / MEASURER_CARD, *(self.folder / name for name in self.card.networks)
        )

    def __call__(
        self, scan: Scan, age_days: float | None = None, mature_days: float = MATURE_DAYS
    ) -> list[Any]:
        """Return a `Result` for a volume or for each frame, or a `LegResult` for each leg."""
        return self.read(scan, Age(age_days, mature_days), keep_masks=False).results

    def read(self, scan: Scan, age: Age | None = None, keep_masks: bool = True) -> Reading:
        """Measure a scan, and keep what an overlay needs."""
        if scan.kind != self.card.kind:
            remedy = (
                "Give --models builtin"
                if scan.kind == "frames"
                else "Train one with the profile `volumes`"
            )
            raise InputError(
                f"{scan.name}: is of kind {scan.kind!r}, and the model in {self.name} was trained "
                f"on {self.card.kind!r}. {remedy}."
            )
        return self._reader.read(scan, age or Age(), keep_masks)
