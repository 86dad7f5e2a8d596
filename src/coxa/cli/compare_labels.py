"""Commands that compare anyone's masks or ratings."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from coxa.cli import options
from coxa.cli.output import Refusals, complain, print_json, print_table
from coxa.core.errors import InputError, UnmeasurableError

_SHOWN = ("dice", "hausdorff_mm", "hd95_mm", "assd_mm", "cai", "cdi")


def score(
    reference: Path,
    prediction: Path,
    label_map: options.LabelMap = None,
    spacing: options.Spacing = None,
    as_json: options.Json = False,
) -> None:
    """Compare two label files, or two folders of them with matching names."""
    import numpy as np

    from coxa.core.progress import track
    from coxa.io.pairs import read_pair
    from coxa.metrics import segmentation

    names, spacing_mm = options.label_map_of(label_map), options.spacing_of(spacing)
    refusals, lines = Refusals(), []
    for ours, theirs in track(_pairs(reference, prediction, refusals), "Scoring"):
        with refusals.noted():
            true, found, grid = read_pair(ours, theirs, names, spacing_mm)
            blank = np.zeros(grid.array.shape, bool)
            for name in true | found:
                result = segmentation.score(
                    true.get(name, blank), found.get(name, blank), grid.spacing_mm
                )
                if result.status is not None:
                    files = {"reference": str(ours), "prediction": theirs and str(theirs)}
                    lines.append({**files, "structure": name, **asdict(result)})
                    if as_json:
                        print_json(lines[-1])
    if not as_json:
        _print_scores(lines)
    refusals.exit()


def _pairs(reference: Path, prediction: Path, refusals: Refusals) -> list[tuple[Path, Path | None]]:
    """Pair files by name. A reference without a prediction was missed, and counts."""
    from coxa.io.pairs import label_files

    if not (reference.is_dir() or prediction.is_dir()):
        return [(reference, prediction)]
    if not (reference.is_dir() and prediction.is_dir()):
        raise InputError(f"{reference} and {prediction}: give two files, or two folders.")
    references, predictions = label_files(reference), label_files(prediction)
    if not references:
        raise InputError(f"{reference}: holds no label files. Check the path.")
    for name in sorted(predictions.keys() - references.keys()):
        with refusals.noted():
            raise InputError(f"{predictions[name]}: has no reference of that name in {reference}.")
    return [(path, predictions.get(name)) for name, path in references.items()]


def _print_scores(lines: list[dict[str, Any]]) -> None:
    rows = [
        [
            Path(line["reference"]).name,
            line["structure"],
            line["status"],
            *(line[key] for key in _SHOWN),
        ]
        for line in lines
    ]
    if len({line["reference"] for line in lines}) > 1:
        for structure in dict.fromkeys(line["structure"] for line in lines):
            own = [line for line in lines if line["structure"] == structure]
            columns = ([line[key] for line in own if line[key] is not None] for key in _SHOWN)
            means = [sum(values) / len(values) if values else None for values in columns]
            failures = sum(line["status"] != "ok" for line in own)
            rows.append([f"mean of {len(own)}", structure, f"{failures} failed", *means])
    print_table(["file", "structure", "status", *_SHOWN], rows, digits=3)
    for reason in sorted({reason for line in lines for reason in line["reasons"]}):
        complain(reason, "Note")


def agreement(
    table: Path,
    subject: Annotated[str, Option(metavar="COL", help="The column that names what was rated.")],
    rater: Annotated[
        str, Option(metavar="COL", help="The column that names the rater or the exam.")
    ],
    value: Annotated[str, Option(metavar="COL", help="The column of ratings.")],
    as_json: options.Json = False,
) -> None:
    """Give the six ICC forms, Bland-Altman and concordance of a table of ratings."""
    from coxa.io.ratings import read_ratings
    from coxa.metrics.agreement import agreement as summarise
    from coxa.metrics.icc import FORMS, form_label

    ratings = read_ratings(table, subject, rater, value)
    is_complete = ratings.notna().all(axis=1)
    try:
        found = summarise(ratings[is_complete].to_numpy(float))
    except UnmeasurableError as error:
        raise InputError(f"{table}: {error}. Check the three columns.") from None
    dropped = ratings.index[~is_complete].tolist()
    if as_json:
        print_json({**found, "subjects_dropped": dropped, "raters": ratings.columns.tolist()})
        return
    print(f"{found['subjects_used']} subjects, rated by {', '.join(ratings.columns)}.")
    if dropped:
        print(f"Left out for a missing rating: {', '.join(dropped)}.")
    parts = ("", "_ci95", "_f", "_df1", "_df2", "_p")
    rows = [
        [
            form_label(form),
            *(found[f"icc_{form}{part}"] for part in parts),
        ]
        for form in FORMS
    ]
    print_table(["form", "ICC", "95% interval", "F", "df1", "df2", "p"], rows, digits=3)
    pairwise = [
        (key, item)
        for key, item in found.items()
        if item is not None and not key.startswith(("icc", "subjects"))
    ]
    print_table(["second rater minus first", "value"], pairwise, digits=3)
