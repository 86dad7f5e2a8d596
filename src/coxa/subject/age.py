"""A patient's age."""

from dataclasses import dataclass

from coxa.core.errors import InputError

MATURE_DAYS = 84
EARLY_DAYS = 42


@dataclass(frozen=True)
class Age:
    """An infant's age, if it is known, and the age by which it counts as mature."""

    days: float | None = None
    mature_days: float = MATURE_DAYS

    def __post_init__(self) -> None:
        if self.days is not None and not self.days >= 0:
            raise InputError(f"the age is {self.days} days; expected 0 or more.")
        if not self.mature_days >= EARLY_DAYS:
            raise InputError(
                f"maturity is at {self.mature_days} days; expected {EARLY_DAYS} or more."
            )
