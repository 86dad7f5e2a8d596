"""What a model makes of one hip, before any verdict."""

from typing import NamedTuple

from coxa.core.arrays import Mask
from coxa.hip.adequacy.assessment import Adequacy
from coxa.hip.findings import Findings


class Analysis(NamedTuple):
    """All that is known of one hip before the threshold of adequacy is applied."""

    masks: dict[str, Mask]
    found: Findings
    adequacy: Adequacy
    interval_scales: dict[str, float]
