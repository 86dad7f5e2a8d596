"""A simulated infant's scans and labels as files."""

from pathlib import Path
from typing import Any

from PIL import Image

from coxa.core.structures import FEMORAL_HEAD
from coxa.io.nrrd import write_segmentation, write_volume
from coxa.io.pictures import write_picture
from coxa.io.points import write_points
from coxa.settings.cohort import Cohort
from coxa.simulate.hip.infant import simulate_infant


def write_infant(folder: Path, cohort: Cohort, seed: int, number: int) -> list[dict[str, Any]]:
    """Write an infant's scans and labels, and return their rows of the study table."""
    rows = []
    for sweep in simulate_infant(cohort, seed, number):
        name = "{patient_id}_{side}_e{exam}_s{sweep}".format(**sweep.row)
        files = {"scan": f"scans/{name}.nrrd", "labels": f"labels/{name}.seg.nrrd"}
        labels = dict(sweep.labels)
        if cohort.kind == "volumes":
            write_volume(folder / files["scan"], sweep.scan)
        else:
            files |= {
                "scan": f"scans/{name}.png",
                "spacing_mm": f"{sweep.scan.probe_affine[0, 0]:.4f}",
            }
            write_picture(folder / files["scan"], Image.fromarray(sweep.scan.array[0]))
        if cohort.head_labels == "points":
            del labels[FEMORAL_HEAD]
        if cohort.head_labels == "points" or cohort.kind == "frames":
            files["points"] = f"labels/{name}.mrk.json"
            on_head = {f"{FEMORAL_HEAD}-{n}": at for n, at in enumerate(sweep.head_points, 1)}
            # A PNG has no header, so other programs place its points in pixels.
            unit = 1 if cohort.kind == "volumes" else sweep.scan.probe_affine[0, 0]
            points = {key: at / unit for key, at in (sweep.landmarks | on_head).items()}
            write_points(folder / files["points"], points)
        write_segmentation(folder / files["labels"], labels, sweep.scan)
        rows.append(sweep.row | files)
    return rows
