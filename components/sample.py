"""Resample the training cases for one method, once for all its trials and trainings."""

from functools import partial

from coxa import layout
from coxa.cohort.prepared import Prepared, load_masks
from coxa.cohort.sampling import write_samples
from coxa.settings.workflow import Settings
from coxa.tracking import Run


def run(settings: Settings, log: Run, name: str) -> None:
    predicted = partial(load_masks, layout.MASKS, settings.mask_sources(name))
    prepared = Prepared(layout.PREPARED)
    write_samples(layout.SAMPLES / name, prepared, settings.methods[name], predicted, settings.seed)
