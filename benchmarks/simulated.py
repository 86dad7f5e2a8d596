"""A model's accuracy on new simulated patients, through the code that users run.

python -m benchmarks.simulated MODELS [--patients N] [--variety wide] [--echo pulses]
"""

import argparse
from dataclasses import asdict, replace
from functools import cache, partial

import pandas as pd

import coxa
from coxa.core.parallel import in_processes
from coxa.hip.geometry.joint import DECENTRED_BELOW
from coxa.hip.graf import NORMAL_TYPES
from coxa.hip.result import INTERVALS
from coxa.legs.result import MEASURES
from coxa.metrics.significance import mean_ci95
from coxa.settings.cohort import Cohort
from coxa.simulate.hip.infant import simulate_infant
from coxa.simulate.legs.radiograph import simulate_radiograph

SEED = 7  # profiles train on seed 0
load = cache(coxa.Measurer)


def measured(models: str, cohort: Cohort, number: int) -> list[dict]:
    if cohort.kind == "legs":
        picture = simulate_radiograph(cohort, SEED, number)
        found = {leg.side: asdict(leg) for leg in load(models)(picture.scan) if leg.status == "ok"}
        rows = [row | found.pop(row["side"], {"status": "failed"}) for row in picture.rows]
        return rows + [
            picture.rows[0] | {"adequacy": "no such leg"} | leg for leg in found.values()
        ]
    sweeps = simulate_infant(cohort, SEED, number)
    marked = ((replace(own.scan, is_simulated=True), own.row) for own in sweeps)  # as files are
    return [asdict(load(models)(scan, row["age_days"])[0]) | row for scan, row in marked]


def mean(values: pd.Series, rows: pd.DataFrame) -> str:
    values = values.dropna().astype(float)
    low, high = mean_ci95(values.to_numpy(), rows.loc[values.index, "patient_id"].to_numpy()) or (
        0,
        0,
    )
    return f"{values.mean():.3f} ({low:.3f} to {high:.3f}), n {len(values)}"


def report(rows: pd.DataFrame, is_volume: bool) -> None:
    print(pd.crosstab([rows["adequacy"], rows["fault"].fillna("")], rows["status"]))
    answered = rows[rows["status"] == "ok"]
    is_adequate = answered["adequacy"] == "yes"
    for name in (
        name for name in (*INTERVALS, *MEASURES) if name in rows and rows[name].notna().any()
    ):
        truth = answered[f"true_{name}"]
        errors = (answered[name].astype(float) - truth).abs()
        print(
            f"{name}: error if adequate {mean(errors[is_adequate], rows)}; "
            f"worst of all {errors.max():.2f}"
        )
        if name in ("alpha_deg", "beta_deg"):
            shallow = is_adequate & (answered["true_alpha_deg"] < 55)
            print(f"  below 55°: {mean(errors[shallow], rows)}; over 5° off: {(errors > 5).sum()}")
        if name in INTERVALS and len(limits := answered[INTERVALS[name]].dropna()):
            low, high = limits.str[0], limits.str[1]
            covered = truth[limits.index].between(low, high)
            half = ((high - low) / 2)[is_adequate].median()
            print(f"  covered {mean(covered, rows)}; median half-width if adequate {half:.2f}")
    if "graf_type" in rows:
        share = DECENTRED_BELOW**2 * (3 - 2 * DECENTRED_BELOW) if is_volume else DECENTRED_BELOW
        out = rows[rows["true_fhc_percent"] < 100 * share]
        print(f"Decentred: {len(out)}; called normal: {out['graf_type'].isin(NORMAL_TYPES).sum()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models")
    parser.add_argument("--patients", type=int, default=100)
    parser.add_argument("--variety", default="usual")
    parser.add_argument("--echo", default="speckle")
    options = vars(parser.parse_args())
    card = load(models := options.pop("models")).card
    kind = "legs" if card.subject == "legs" else {"volume": "volumes"}.get(card.kind, card.kind)
    cohort = Cohort(kind=kind, exams=1, sweeps=1, **options)
    each = in_processes(partial(measured, models, cohort), range(cohort.patients))
    report(pd.DataFrame([row for rows in each for row in rows]), card.kind == "volume")
