"""Commands that make, check and run studies."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from coxa.cli import options
from coxa.cli.output import print_json

_FIRST_NEW_PATIENT = 900_001  # far past the numbers of any profile's cohorts


def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    profile: Annotated[
        str,
        Option(
            help="demo, volumes, frames, legs or smoke; or for a paper, thesis, "
            "hu or semi-supervised, each also with -small."
        ),
    ] = "demo",
    study: Annotated[
        Path | None, Option(help="Your study table. Without it, data is simulated.")
    ] = None,
    with_simulated: Annotated[
        bool, Option("--with-simulated", help="Train on simulated scans beside the study's.")
    ] = False,
) -> None:
    """Make a workspace in which `dvc repro` trains, scores and reports."""
    from coxa.workspace.create import create_workspace
    from coxa.workspace.placeholders import add_placeholders

    create_workspace(folder, profile, study, with_simulated)
    add_placeholders(folder)
    print(f"Made {folder} with the {profile} profile. Run `dvc repro` there.")


def upgrade(folder: Annotated[Path, Argument(metavar="DIR")] = Path()) -> None:
    """Bring a workspace of an earlier release up to date, keeping all that it holds."""
    from coxa.workspace.upgrade import upgrade_workspace

    backup = upgrade_workspace(folder)
    print(f"{folder} is up to date." + f" Its earlier files are in {backup}." * bool(backup))


def simulate(
    folder: Annotated[Path, Argument(metavar="DIR")],
    kind: Literal["volumes", "frames", "legs"] = "volumes",
    patients: Annotated[int, Option(min=1, max=10_000)] = 8,
    seed: Annotated[
        int | None,
        Option(
            min=0,
            help="Gives the patients of a workspace with that seed. Without it, they are new.",
        ),
    ] = None,
    variety: Annotated[
        Literal["usual", "wide"], Option(help="Of volumes' anatomy, probes and fields of view.")
    ] = "usual",
    echo: Annotated[
        Literal["speckle", "pulses"], Option(help="pulses is a second model, for testing only.")
    ] = "speckle",
    as_json: options.Json = False,
) -> None:
    """Write simulated scans, their labels, and a study table that holds the truth."""
    from coxa.core.progress import console
    from coxa.settings.cohort import Cohort
    from coxa.simulate.cohort import write_cohort

    first = _FIRST_NEW_PATIENT if seed is None else 1
    cohort = Cohort(kind=kind, patients=patients, variety=variety, echo=echo, first_patient=first)
    scans = write_cohort(folder, cohort, seed or 0)
    if seed == 0:
        console.print("Seed 0 gives the patients that workspaces train on. Omit it for new ones.")
    if as_json:
        print_json({"study": str(folder / "study.csv"), "patients": patients, "scans": scans})
    else:
        print(f"Wrote {scans} scans of {patients} simulated patients; see {folder / 'study.csv'}.")


def check(
    study: Path,
    folds: Annotated[int | None, Option(min=2, help="By default the table's own, or 4.")] = None,
    label_map: options.LabelMap = None,
    as_json: options.Json = False,
) -> None:
    """List every problem in a study, by row, before anything trains."""
    from coxa.cohort.check import check_study, subject_of
    from coxa.io.study import refuse_problems
    from coxa.settings.workflow import Split, Study

    settings = Study(table=str(study), label_map=options.label_map_of(label_map))
    settings = settings.model_copy(update={"subject": subject_of(settings)})
    table, problems = check_study(settings, Split(folds=folds) if folds else None)
    if as_json:
        for row, problem in sorted(set(problems)):
            print_json({"study": str(study), "row": row or None, "problem": problem})
    refuse_problems(study, problems)
    summary = {"study": str(study), "rows": len(table), "patients": table["patient_id"].nunique()}
    if as_json:
        print_json(summary | {"problem": None})
    else:
        print("{study}: {rows} rows, {patients} patients, no problems.".format(**summary))


def stage(name: str, arguments: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """Run one stage in the current workspace, as dvc.yaml does."""
    from coxa.components import run_stage

    run_stage(name, arguments or [])
