"""Cutting a scan into what is measured: the whole of a volume, or each frame."""

from types import EllipsisType

from coxa.core.scan import Scan
from coxa.errors import InputError


def views(scan: Scan) -> list[tuple[int | None, int | EllipsisType]]:
    """Return each result's frame number, and the index that selects it from the scan's array."""
    if scan.kind == "volume":
        return [(None, ...)]
    return [(frame, frame) for frame in range(len(scan.array))]


def check_age(age_days: float | None) -> None:
    if age_days is not None and not age_days >= 0:
        raise InputError(f"the age is {age_days} days; expected 0 or more.")
