"""A held-out case's true measures."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from coxa.subject.case import Case
from coxa.subject.measures import TRUE
from coxa.subject.protocol import Subject


def references(subject: Subject, row: Mapping[str, Any], case: Case) -> dict[str, float | None]:
    """Return each measure's `true_` value: the study's own, or else what the labels measure."""
    given = {name: row[TRUE + name] for name in subject.MEASURES if pd.notna(row.get(TRUE + name))}
    if len(given) < len(subject.MEASURES):
        given = subject.true_values(case) | given
    return {TRUE + name: given.get(name) for name in subject.MEASURES}
