"""The frames of one simulated infant."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from coxa.core.scan import Scan
from coxa.settings.cohort import Cohort
from coxa.simulate.hip.frames.frame import FAULTS, MILD_FAULTS, draw_frame
from coxa.simulate.hip.frames.hip import Hip, draw_hip
from coxa.simulate.hip.sweep import Sweep, verdicts

# Alpha is spread evenly, or a model would lean towards the normal hip where it is in doubt.
_ALPHA_RANGES_DEG = ((35, 78), (35, 78), (47, 72))


def simulate_frames(
    rng: Generator, cohort: Cohort, age_days: int
) -> Iterator[tuple[str, int, Iterator[Sweep]]]:
    """Yield the side, the number and the frames of each exam."""
    for side in ("left", "right"):
        hip = draw_hip(rng, age_days, rng.uniform(*rng.choice(_ALPHA_RANGES_DEG)))
        for exam in range(1, cohort.exams + 1):
            yield side, exam, (_sweep(rng, hip, *verdict) for verdict in verdicts(rng, cohort))


def _sweep(rng: Generator, hip: Hip, adequacy: str, severity: float) -> Sweep:
    fault = None
    if adequacy != "yes":
        fault = str(rng.choice(FAULTS if adequacy == "no" else MILD_FAULTS))
    frame = draw_frame(rng, hip, fault, severity)
    to_mm = frame.pixel_mm * np.eye(2, 3)
    return Sweep(
        Scan(frame.image[None], "frames", np.diag([frame.pixel_mm, frame.pixel_mm, 1.0, 1.0])),
        {name: mask[None] for name, mask in frame.labels.items()},
        frame.head_points @ to_mm,
        # With its frame named, a picture of no hip counts as labelled, and not as skipped.
        {"frame": 0, "adequacy": adequacy, "fault": fault, **hip.truth()},
        {name: point @ to_mm for name, point in frame.landmarks.items()},
    )
