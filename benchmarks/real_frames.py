"""A `frames` model's accuracy on the public real frames, and what it makes of what is no hip.

python -m benchmarks.real_frames DATA MODELS [INFANT...]
python -m benchmarks.real_frames DATA    trains on the real frames, with each infant left out once
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import coxa
from benchmarks.simulated import mean
from benchmarks.timing import command, workspace
from coxa.metrics.significance import auc, bootstrap_ci95

LEFT_OUT = (["167854", "171555"], ["167855", "172533"], ["171551", "171556", "172536"])
GRACE_DEG = 2


def frames(data: Path, models: Path, infants: list[str]) -> Iterator[dict]:
    measurer, table = coxa.Measurer(models), pd.read_csv(data / "frames.csv", dtype={"case": str})
    for infant in infants:
        scan = coxa.read_scan(data / f"dicom/{infant}.dcm")
        labels, reading = (
            coxa.read_labels(data / f"labels/{infant}.nii.gz", scan),
            measurer.read(scan),
        )
        by_labels = coxa.measure(scan, labels)
        for row in table[(table["case"] == infant) & table["duplicate_of"].isna()].itertuples():
            result, found = reading.results[row.frame], {"patient_id": infant, "side": row.side}
            for name in ("pelvis", "femoral_head"):
                found[name] = coxa.score(
                    labels[name][row.frame], reading.masks[name][row.frame], None
                ).dice
            found |= {"alpha": result.alpha_deg, "by_labels": by_labels[row.frame].alpha_deg}
            yield found | {
                "view": row.view,
                "status": result.status,
                "interval": result.alpha_ci95_deg,
            }


def report(data: Path, rows: pd.DataFrame) -> None:
    print(pd.crosstab(rows["view"], rows["status"]))
    usable = rows[rows["view"] == "coronal_masks_usable"]
    for name in ("pelvis", "femoral_head"):
        print(f"Dice, {name}: {mean(usable[name], rows)}")
    print(f"Alpha against the masks': {mean((usable['alpha'] - usable['by_labels']).abs(), rows)}")
    if len(given := usable.dropna(subset=["interval", "by_labels"])):
        inside = given["by_labels"].between(given["interval"].str[0], given["interval"].str[1])
        print(f"  within the interval: {mean(inside, rows)}")

    reports = pd.read_csv(data / "hips.csv", dtype=str).set_index(["case", "side"])["alpha"]
    hips = rows.groupby(["patient_id", "side"])[["alpha", "by_labels"]].median()
    hips["report"] = reports.loc[hips.index].to_numpy()
    number = pd.to_numeric(hips["report"], errors="coerce")
    is_normal = ~(number < 60)
    hips["agrees"] = np.where(
        is_normal, hips["alpha"] >= 60 - GRACE_DEG, hips["alpha"] < 60 + GRACE_DEG
    )
    print(hips.round(1), f"\nOn the report's side: {hips['agrees'].sum()} of {len(hips)}")
    print(
        f"Against the reports' numbers: {(hips['alpha'] - number).abs().mean():.1f}°, "
        f"n {number.count()}"
    )


def standard_planes(data: Path, models: Path) -> None:
    table, measurer = pd.read_csv(data / "labels.csv"), coxa.Measurer(models)
    scores = np.array([measurer(coxa.read_scan(data / name))[0].adequacy for name in table["file"]])
    truth = table["standard_plane"].to_numpy(bool)
    interval = bootstrap_ci95(lambda some: auc(truth[some], scores[some]), np.arange(len(truth)))
    print(f"Standard plane: AUC {auc(truth, scores):.2f} {np.round(interval, 2)}, n {len(truth)}")


def no_hips(data: Path, models: Path) -> None:
    """Every slice and frame of the other public scans, as frames."""
    measurer, statuses = coxa.Measurer(models), []
    for path in sorted(data.glob("plus/*.mha")) + sorted(data.glob("formats/*/*")):
        try:
            scan = coxa.read_scan(path)
        except coxa.InputError:
            continue
        statuses += [result.status for result in measurer(coxa.Scan(scan.array, "frames"))]
    print(f"Pictures of no hip that were measured: {statuses.count('ok')} of {len(statuses)}")


def left_out(data: Path, scratch: Path) -> Iterator[dict]:
    study = pd.read_csv(data / "study.csv", dtype=str)
    for column in ("scan", "labels"):
        study[column] = f"{data.resolve()}/" + study[column]
    for number, infants in enumerate(LEFT_OUT):
        table = scratch / f"{number}.csv"
        study.assign(split=np.where(study["patient_id"].isin(infants), "test", "train")).to_csv(
            table, index=False
        )
        changes = {"baselines": [], "methods": {"unet2d": {"tuning": {"trials": 0}}}}
        folder = workspace(scratch / str(number), "frames", changes, table)
        command("repro", folder=folder, module="dvc")
        yield from frames(data, folder / "models", infants)


if __name__ == "__main__":
    root, *given = sys.argv[1:]
    hips = Path(root, "radiopaedia")
    if given:
        infants = given[1:] or [infant for group in LEFT_OUT for infant in group]
        report(hips, pd.DataFrame(frames(hips, Path(given[0]), infants)))
        if not given[1:]:
            standard_planes(Path(root, "spj"), Path(given[0]))
            no_hips(Path(root), Path(given[0]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            report(hips, pd.DataFrame(left_out(hips, Path(scratch))))
