"""Graf's types."""

from coxa.subject.age import EARLY_DAYS, Age
from coxa.subject.measures import Interval

NORMAL_TYPES = ("I", "Ia", "Ib")
NORMAL_ALPHA_DEG, _IMMATURE_ALPHA_DEG, _CRITICAL_ALPHA_DEG = 60, 50, 43  # the least of each band
ALPHA_BANDS = (
    ("I", NORMAL_ALPHA_DEG),
    ("IIa/IIb", _IMMATURE_ALPHA_DEG),
    ("IIc/D", _CRITICAL_ALPHA_DEG),
    ("III/IV", 0),
)
_MAX_BETA_OF_IA_DEG, _MAX_BETA_OF_IIC_DEG = 55, 77


def expected_alpha_deg(age: Age) -> float:
    """Return the alpha expected at this age: linear from 50° at birth to 60° at maturity."""
    return _IMMATURE_ALPHA_DEG + 10 * (age.days or 0) / age.mature_days


def classify(
    alpha_deg: float, beta_deg: float | None, age: Age, decentred: bool | None = False
) -> str | None:
    """Return as much of the type as follows from what is known. Angles are taken unrounded.

    Angles cannot tell III from IV. A decentred head overrides the angles: it has no type where
    they would give one better than D.
    """
    if alpha_deg < _CRITICAL_ALPHA_DEG:
        return "III/IV"
    if alpha_deg < _IMMATURE_ALPHA_DEG:
        if beta_deg is None:
            return "D" if decentred else "IIc/D"
        return "D" if beta_deg > _MAX_BETA_OF_IIC_DEG else None if decentred else "IIc"
    if decentred:
        return None
    if alpha_deg >= NORMAL_ALPHA_DEG:
        return "I" if beta_deg is None else "Ia" if beta_deg <= _MAX_BETA_OF_IA_DEG else "Ib"
    if age.days is None:
        return "IIa/IIb"
    if age.days < EARLY_DAYS:
        return "IIa"
    if age.days >= age.mature_days:
        return "IIb"
    return "IIa+" if alpha_deg >= expected_alpha_deg(age) else "IIa-"


def types_between(
    alphas_deg: Interval,
    betas_deg: tuple[float | None, ...],
    age: Age,
    decentred: bool | None = False,
) -> tuple[str, ...]:
    """Return every type that angles between these limits can give, the best first."""
    low, high = alphas_deg
    limits = NORMAL_ALPHA_DEG, expected_alpha_deg(age), _IMMATURE_ALPHA_DEG, _CRITICAL_ALPHA_DEG
    alphas = sorted({low, high, *(at for at in limits if low < at < high)}, reverse=True)
    types = (classify(alpha, beta, age, decentred) for alpha in alphas for beta in betas_deg)
    return tuple(dict.fromkeys(filter(None, types)))
