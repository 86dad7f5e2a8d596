"""A `frames` model on the public real frames: as they are, as other clinics would save them, and
what it makes of what is no hip.

python -m benchmarks.real_frames DATA MODELS [--half design|held-out] [--record]

The simulator and the thresholds were chosen while looking at the design half, with the sweep and
the other organs. Only the held-out half is a test.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import coxa
from benchmarks import screens
from coxa.core.arrays import Array
from coxa.hip.graf import NORMAL_ALPHA_DEG
from coxa.metrics.significance import auc, bootstrap_ci95
from coxa.subject.card import MEASURER_CARD

INFANTS = {
    "design": ["167854", "171551", "171555", "172533", "72628"],
    "held-out": ["167855", "171556", "172536", "56568", "167857"],
}
SPJ_ROWS = {"design": slice(0, None, 2), "held-out": slice(1, None, 2)}


def real_frames(data: Path, infants: list[str]) -> pd.DataFrame:
    """Return a row for each distinct frame, with its pixels, its view and its hip's report."""
    first = pd.read_csv(data / "radiopaedia/frames.csv", dtype={"case": str})
    reports = pd.read_csv(data / "radiopaedia/hips.csv", dtype=str)
    first = first[first["duplicate_of"].isna()].merge(reports, on=["case", "side"], how="left")
    more = pd.read_csv(data / "radiopaedia-more/frames.csv", dtype={"case": str})
    table = pd.concat(
        [
            first.assign(folder="radiopaedia/dicom"),
            more.assign(folder="radiopaedia-more", view="coronal"),
        ]
    )
    table = table[table["case"].isin(infants)].reset_index(drop=True)
    files = zip(table["case"], table["folder"], strict=True)
    stacks = {
        case: coxa.read_scan(data / folder / f"{case}.dcm").array for case, folder in set(files)
    }
    return table.assign(
        pixels=[stacks[row.case][row.frame] for row in table.itertuples()],
        is_coronal=table["view"].str.startswith("coronal"),
        reported=pd.to_numeric(table["alpha"], errors="coerce"),
    )


def measured(measurer: coxa.Measurer, frame: Array) -> list[coxa.Result]:
    return measurer(coxa.Scan(np.ascontiguousarray(frame)[None], "frames"))


def on_other_screens(measurer: coxa.Measurer, frames: list[Array]) -> Iterator[dict]:
    """Yield each frame's alpha on each screen. An answer counts only in its own pane."""
    for number, frame in enumerate(frames):
        plain, *others = measured(measurer, frame)
        pictures = {name: change(frame) for name, change in screens.VARIANTS.items()}
        for name, roof_deg in {"lines drawn at 43°": 43, "lines drawn at 72°": 72}.items():
            if plain.points:
                pictures[name] = screens.with_lines(frame, plain.points, roof_deg)
        results = {"as saved": [plain, *others]}
        results |= {name: measured(measurer, picture) for name, picture in pictures.items()}
        alphas = {
            name: own[0].alpha_deg if len(own) == 1 else None for name, own in results.items()
        }
        pane, partner = number % 2, frames[(number + 1) % len(frames)]
        for name, are_touching in {"dual screen": False, "dual, fields touching": True}.items():
            pair = (partner, frame) if pane else (frame, partner)
            both = measured(measurer, screens.side_by_side(*pair, are_touching))
            alphas[name] = both[pane].alpha_deg if len(both) == 2 else None
        yield alphas


def report_screens(measurer: coxa.Measurer, frames: pd.DataFrame) -> None:
    alphas = pd.DataFrame(on_other_screens(measurer, list(frames["pixels"]))).astype(float)
    shifts = alphas.sub(alphas["as saved"], axis=0).abs()
    table = {
        "answered": alphas.count(),
        "of": len(alphas),
        "mean shift": shifts.mean(),
        "largest": shifts.max(),
    }
    print(pd.DataFrame(table).round(2))


def report_hips(measurer: coxa.Measurer, frames: pd.DataFrame) -> str:
    """Print each hip beside its report, and return a sentence for the model's card."""
    results = [measured(measurer, frame)[0] for frame in frames["pixels"]]
    fields = ("alpha_deg", "beta_deg", "fhc_percent")
    frames = frames.assign(
        **{name: np.array([getattr(own, name) for own in results], float) for name in fields},
        decentred=[bool(own.decentred) for own in results],
        told=[own.graf_type or own.reason_codes[0] for own in results],
    )
    transverse, coronal = frames[~frames["is_coronal"]], frames[frames["is_coronal"]]
    print(
        f"Transverse frames with an angle: {transverse['alpha_deg'].count()} of {len(transverse)}"
    )
    print(f"  they were told: {transverse['told'].value_counts().to_dict()}")
    hips = coronal.groupby(["case", "side"]).agg(
        frames=("frame", "size"),
        answered=("alpha_deg", "count"),
        **{name: (name, "median") for name in fields},
        lowest=("alpha_deg", "min"),
        decentred=("decentred", "sum"),
        told=("told", lambda own: " ".join(sorted(set(own)))),
        report=("alpha", "first"),
        report_beta=("beta", "first"),
        report_type=("graf_type", "first"),
        reported=("reported", "mean"),
    )
    print(hips.drop(columns="reported").round(1).to_string())
    errors = (hips["alpha_deg"] - hips["reported"]).dropna()
    print(
        f"Alpha against the reports' numbers: {errors.abs().mean():.1f}° off, "
        f"bias {errors.mean():+.1f}°, {len(errors)} hips"
    )
    low = hips[hips["reported"] < NORMAL_ALPHA_DEG]
    caught = (low["alpha_deg"] < NORMAL_ALPHA_DEG).sum()
    print(f"Dysplastic hips read below 60°: {caught} of {len(low)}")
    return (
        f"Trained on simulated frames only, and tried on {len(coronal)} real ones of "
        f"{frames['case'].nunique()} infants: on the {len(errors)} hips with a reported alpha it "
        f"was {errors.abs().mean():.1f}° off on average, and {errors.abs().max():.1f}° at worst."
    )


def report_sweep(measurer: coxa.Measurer, data: Path) -> None:
    scan, start = coxa.read_scan(data / "sweep/sweep.mp4"), time.perf_counter()
    results = measurer(scan)
    rate = len(scan.array) / (time.perf_counter() - start)
    alphas = [own.alpha_deg for own in results if own.status == "ok"] or [np.nan]
    print(
        f"Sweep: {len(alphas)} of {len(results)} accepted, "
        f"from {min(alphas):.1f}° to {max(alphas):.1f}°; "
        f"{sum(bool(own.decentred) for own in results)} decentred; {rate:.0f} frames a second"
    )


def report_standard_planes(measurer: coxa.Measurer, data: Path, rows: slice) -> None:
    table = pd.read_csv(data / "spj/labels.csv").iloc[rows]
    scores = np.array(
        [measurer(coxa.read_scan(data / "spj" / name))[0].adequacy for name in table["file"]]
    )
    truth = table["standard_plane"].to_numpy(bool)
    interval = bootstrap_ci95(lambda some: auc(truth[some], scores[some]), np.arange(len(truth)))
    print(f"Standard plane: AUC {auc(truth, scores):.2f} {np.round(interval, 2)}, n {len(truth)}")


def report_other_organs(measurer: coxa.Measurer, data: Path) -> None:
    """Measure every slice and frame of the other public scans, as frames."""
    results = []
    for path in sorted(data.glob("plus/*.mha")) + sorted(data.glob("formats/*/*")):
        try:
            scan = coxa.read_scan(path)
        except coxa.InputError:
            continue
        results += measurer(coxa.Scan(scan.array, "frames"))
    told = pd.Series([own.graf_type or own.reason_codes[0] for own in results]).value_counts()
    count = sum(own.alpha_deg is not None for own in results)
    print(f"Pictures of no hip with an angle: {count} of {len(results)}; {told.to_dict()}")


def main(data: Path, models: str, half: str | None, record: bool) -> None:
    measurer = coxa.Measurer(models)
    frames = real_frames(
        data, INFANTS[half] if half else [*INFANTS["design"], *INFANTS["held-out"]]
    )
    report_screens(measurer, frames[frames["is_coronal"]])
    tried_on = report_hips(measurer, frames)
    report_standard_planes(measurer, data, SPJ_ROWS[half] if half else slice(None))
    if half != "held-out":
        report_sweep(measurer, data)
        report_other_organs(measurer, data)
    if record and measurer.card.lineage.get("is_simulated"):
        measurer.card.model_copy(update={"tried_on": tried_on}).write(
            measurer.folder / MEASURER_CARD
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("models")
    parser.add_argument("--half", choices=INFANTS)
    parser.add_argument(
        "--record", action="store_true", help="in the card of a model of simulation"
    )
    main(**vars(parser.parse_args()))
