"""Resample the training cases for one method, once for all its trials and trainings."""

import shutil
from functools import partial

from coxa.cohort.prepared import Prepared, load_masks
from coxa.cohort.samples import ENCODER
from coxa.cohort.sampling import write_samples
from coxa.core import layout
from coxa.settings.workflow import Settings
from coxa.tracking.tracker import Run


def run(settings: Settings, log: Run, name: str) -> None:
    method, folder = settings.methods[name], layout.SAMPLES / name
    predicted = partial(load_masks, layout.MASKS, settings.mask_sources(name))
    write_samples(
        folder,
        Prepared(layout.PREPARED),
        settings.subject,
        method,
        settings.seed,
        predicted,
        settings.needed_of(name),
    )
    if method.starts_from:
        shutil.copy(layout.ENCODERS / f"{method.starts_from}.pt", folder / ENCODER)
