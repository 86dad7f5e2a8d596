"""Graf's types."""

MATURE_DAYS = 84
EARLY_DAYS = 42


def graf_type(alpha_deg: float, beta_deg: float | None, age_days: float | None) -> str:
    """Return as much of the type as follows from what is known. Angles are taken unrounded.

    Angles cannot tell III from IV. Between six and twelve weeks, IIa+ keeps up with a straight
    line from 50° at birth to 60° at twelve weeks.
    """
    if alpha_deg >= 60:
        return "I" if beta_deg is None else "Ia" if beta_deg <= 55 else "Ib"
    if alpha_deg >= 50:
        if age_days is None:
            return "IIa/IIb"
        if age_days < EARLY_DAYS:
            return "IIa"
        if age_days >= MATURE_DAYS:
            return "IIb"
        return "IIa+" if alpha_deg >= 50 + 10 * age_days / MATURE_DAYS else "IIa-"
    if alpha_deg >= 43:
        return "IIc/D" if beta_deg is None else "IIc" if beta_deg <= 77 else "D"
    return "III/IV"


def types_between(
    alphas_deg: tuple[float, float], betas_deg: tuple[float | None, ...], age_days: float | None
) -> tuple[str, ...]:
    """Return every type that angles between these limits can give, the best first."""
    low, high = alphas_deg
    boundaries = (60, 50 + 10 * (age_days or 0) / MATURE_DAYS, 50, 43)
    alphas = sorted({low, high, *(at for at in boundaries if low < at < high)}, reverse=True)
    return tuple(dict.fromkeys(graf_type(a, beta, age_days) for a in alphas for beta in betas_deg))
