"""Commands that run on scans."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from coxa.cli import options
from coxa.cli.output import Refusals, print_json, print_table
from coxa.errors import InputError

Scans = Annotated[list[str], Argument(metavar="SCAN...", help="Files or folders.")]

_SHOWN = ("frame", "status", "alpha_deg", "beta_deg", "fhc_percent", "ocr_mm", "graf_type")


def measure(
    scans: Scans,
    models: Annotated[str, Option(metavar="DIR", help="The trained models.")] = "models",
    labels: Annotated[
        Path | None,
        Option(
            help="Masks or landmarks to measure, with no model; for several scans, "
            "a folder of them."
        ),
    ] = None,
    label_map: options.LabelMap = None,
    spacing: options.Spacing = None,
    axes: options.Axes = "xyz",
    age_days: Annotated[
        float | None, Option(min=0, help="Tells Graf's types IIa and IIb apart.")
    ] = None,
    geometry: Annotated[
        Literal["robust", "thesis"], Option(help="With --labels: our fit, or the thesis's recipe.")
    ] = "robust",
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write masks, overlays and results.csv; resume if begun."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Measure alpha, coverage and the rim's radius, from trained models or from labels."""
    from coxa.cli.job import Job
    from coxa.measurement.batch import ResultsFolder
    from coxa.progress import track

    refusals = Refusals()
    paths = _expand(scans, refusals)
    if labels is not None and not labels.is_dir() and len(paths) > 1:
        raise InputError(
            f"{labels}: labels one scan, not {len(paths)}. "
            "Give a folder of labels named as the scans."
        )
    if labels is None and geometry != "robust":
        raise InputError(
            "--geometry thesis needs --labels: it is too fragile to run on predictions."
        )
    job = Job(
        models,
        labels,
        options.label_map_of(label_map),
        options.spacing_of(spacing),
        axes,
        age_days,
        geometry,
    )
    folder = None if out is None else ResultsFolder(out)
    rows: list[list[Any]] = []
    try:
        for path in track(paths, "Measuring"):
            with refusals.noted():
                line = job.run(path, folder)
                if as_json:
                    print_json(line)
                else:
                    rows += [
                        [path, *(r[key] for key in _SHOWN), "; ".join(r["reasons"])]
                        for r in line["results"]
                    ]
    finally:
        if not as_json:
            print_table(
                [
                    "scan",
                    "frame",
                    "status",
                    "alpha°",
                    "beta°",
                    "cover %",
                    "rim mm",
                    "Graf",
                    "reasons",
                ],
                rows,
            )
        if folder is not None:
            folder.write_table()
    refusals.exit()


def draft(
    scans: Scans,
    out: Annotated[
        Path, Option(metavar="DIR", help="Where NAME.seg.nrrd goes. Nothing is overwritten.")
    ],
    network: Annotated[Path, Option(metavar="DIR", help="A trained segmenter.")] = Path(
        "models/unet2d"
    ),
    spacing: options.Spacing = None,
    axes: options.Axes = "xyz",
) -> None:
    """Draft labels to correct in 3D Slicer, by running a 2D U-Net slice by slice."""
    from coxa.core.axes import Axes
    from coxa.inference.network import Network
    from coxa.io.formats import stem_of
    from coxa.io.nrrd import write_segmentation
    from coxa.io.scans import read_scan
    from coxa.progress import track

    refusals, segmenter, turn = Refusals(), Network(network), Axes(axes)
    if segmenter.card.task != "segment" or len(segmenter.card.size) != 2:
        raise InputError(f"{network}: is not a 2D segmenter. Name one, such as models/unet2d.")
    for path in track(_expand(scans, refusals), "Drafting"):
        with refusals.noted():
            target = out / f"{stem_of(Path(path))}.seg.nrrd"
            if target.exists():
                raise InputError(
                    f"{target}: exists, and may hold corrections. Move it to draft {path}."
                )
            stored = read_scan(path, options.spacing_of(spacing))
            scan = stored.permuted(turn)
            masks = segmenter.segment(scan.array, scan.grid)
            write_segmentation(
                target, {name: turn.to_stored(mask) for name, mask in masks.items()}, stored
            )
            print(target)
    refusals.exit()


def _expand(given: list[str], refusals: Refusals) -> list[str]:
    from coxa.io.scans import find_scans

    paths = []
    for name in given:
        with refusals.noted():
            if not (found := list(find_scans(name))):
                raise InputError(f"{name}: holds no scans. Check the path.")
            paths += found
    return paths
