"""Graf's types."""

from dataclasses import dataclass

from coxa.errors import InputError

MATURE_DAYS = 84
EARLY_DAYS = 42
NORMAL_TYPES = ("I", "Ia", "Ib")


@dataclass(frozen=True)
class Age:
    """An infant's age, if it is known, and that by which a hip must have reached 60°."""

    days: float | None = None
    mature_days: float = MATURE_DAYS

    def __post_init__(self) -> None:
        if self.days is not None and not self.days >= 0:
            raise InputError(f"the age is {self.days} days; expected 0 or more.")
        if not self.mature_days >= EARLY_DAYS:
            raise InputError(
                f"maturity is at {self.mature_days} days; expected {EARLY_DAYS} or more."
            )

    @property
    def expected_alpha_deg(self) -> float:
        """On a straight line from 50° at birth to 60° at maturity."""
        return 50 + 10 * (self.days or 0) / self.mature_days


def graf_type(
    alpha_deg: float, beta_deg: float | None, age: Age, decentred: bool | None = False
) -> str | None:
    """Return as much of the type as follows from what is known. Angles are taken unrounded.

    Angles cannot tell III from IV. A decentred head overrides the angles: it has no type where
    they would give one better than D.
    """
    if alpha_deg < 43:
        return "III/IV"
    if decentred:
        return "D" if alpha_deg < 50 and (beta_deg is None or beta_deg > 77) else None
    if alpha_deg < 50:
        return "IIc/D" if beta_deg is None else "IIc" if beta_deg <= 77 else "D"
    if alpha_deg >= 60:
        return "I" if beta_deg is None else "Ia" if beta_deg <= 55 else "Ib"
    if age.days is None:
        return "IIa/IIb"
    if age.days < EARLY_DAYS:
        return "IIa"
    if age.days >= age.mature_days:
        return "IIb"
    return "IIa+" if alpha_deg >= age.expected_alpha_deg else "IIa-"


def types_between(
    alphas_deg: tuple[float, float],
    betas_deg: tuple[float | None, ...],
    age: Age,
    decentred: bool | None = False,
) -> tuple[str, ...]:
    """Return every type that angles between these limits can give, the best first."""
    low, high = alphas_deg
    boundaries = (at for at in (60, age.expected_alpha_deg, 50, 43) if low < at < high)
    alphas = sorted({low, high, *boundaries}, reverse=True)
    types = (graf_type(alpha, beta, age, decentred) for alpha in alphas for beta in betas_deg)
    return tuple(dict.fromkeys(filter(None, types)))
