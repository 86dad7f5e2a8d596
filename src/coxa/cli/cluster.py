"""Commands that launch the workflow on a cluster, and review its runs."""

import re
import time
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal
from urllib.parse import unquote

import typer
from typer import Argument, Option

from coxa.cli import options
from coxa.cli.output import complain, print_json, print_table
from coxa.core import layout
from coxa.core.errors import InputError

if TYPE_CHECKING:
    from coxa.pipelines.bundle import Pipeline
    from coxa.pipelines.following import Run

Engine = Annotated[
    Literal["kfp", "argo"], Option("--to", help="Kubeflow Pipelines, or Argo Workflows.")
]
Image = Annotated[
    str | None,
    Option(
        metavar="REGISTRY/coxa:TAG", help="As `make image` prints it; -cpu and -cuda are added."
    ),
]


def compile(
    engine: Engine, out: Annotated[Path, Option(metavar="FILE")], image: Image = None
) -> None:
    """Turn this workspace's dvc.yaml into a cluster pipeline."""
    from coxa.io.files import write_text
    from coxa.pipelines.bundle import Pipeline

    if out.resolve() in (layout.GRAPH.resolve(), layout.PARAMS.resolve()):
        raise InputError(f"{out}: is what the pipeline is made from. Name another file.")
    pipeline = Pipeline.of(Path(), image)
    write_text(out, _compiled(pipeline, engine))
    print(f"Wrote {out}: {pipeline.name}, {len(pipeline.stages)} tasks.")


def submit(
    engine: Engine,
    host: Annotated[
        str | None, Option(metavar="URL", envvar="COXA_CLUSTER_HOST", help="The engine's server.")
    ] = None,
    study: Annotated[str, Option(metavar="FILE", help="A study table on the shared volume.")] = "",
    changes: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Override a setting.")
    ] = None,
    image: Image = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Check and compile, but send nothing.")
    ] = False,
    wait: Annotated[
        bool, Option("--wait", help="Follow the run, and exit with 1 unless it succeeds.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Compile this workspace's pipeline and start a run of it."""
    from coxa.pipelines.bundle import Pipeline, as_text
    from coxa.pipelines.pod import run_folder

    overrides = "\n".join(changes or [])
    pipeline = Pipeline.of(Path(), image, overrides)
    parameters = {"study": as_text(study), "overrides": as_text(overrides)}
    if dry_run:
        _compiled(pipeline, engine)
    run = None if dry_run else _started(engine, host, pipeline, parameters)

    root = Path(pipeline.settings.cluster.mount_path)
    folder = run_folder(root, pipeline.bundle, study, overrides)
    if as_json:
        told = {"pipeline": pipeline.name, "parameters": parameters, "link": run and run.link}
        print_json(told | {"results": str(folder)})
    else:
        if run:
            print(f"Started {pipeline.name}: {run.link}")
        else:
            needs = ((stage, *pipeline.needs(stage)) for stage in pipeline.stages)
            rows = ([stage.task, pool.image, gpus] for stage, pool, gpus in needs)
            print_table(["task", "image", "GPUs"], rows)
            print(f"Dry run of {pipeline.name}: nothing was sent.")
        print(f"Its workspace on the volume is {folder}.", flush=True)
    if run and wait:
        _wait_for(run, pipeline, as_json)


def compare(
    runs: Annotated[
        list[str] | None,
        Argument(metavar="[FIRST SECOND]", help="MLflow's run ids; by default the last two runs."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Show what differs between two pipeline runs, and their paired metric differences."""
    from coxa.io.mlflow_store import asking_mlflow
    from coxa.settings.files import read_settings
    from coxa.settings.workflow import Tracking
    from coxa.tracking.comparison import KEY, compare_runs, latest_runs

    if runs and len(runs) != 2:
        raise InputError("compare takes two run ids, or none for the last two runs.")
    tracking = read_settings(layout.PARAMS).tracking if layout.PARAMS.exists() else Tracking()
    with asking_mlflow(" and ".join(runs or ["the last two runs"]), tracking.uri) as client:
        found = compare_runs(client, *(runs or latest_runs(client, tracking.experiment, 2)))
    if found.caveat:
        complain(found.caveat, "Warning")
    if as_json:
        print_json(asdict(found))
        return
    told = zip(
        ("First", "Second"), (found.first, found.second), found.names, found.delivered, strict=True
    )
    for label, run_id, name, delivered in told:
        print(f"{label}: {name}, {run_id}", *[f"  {delivered}"] * bool(delivered), sep="\n")
    print()
    print_table(
        ["changed", "first", "second"], ([name, *values] for name, values in found.changed.items())
    )
    print()
    headings = ["metric", "cases", "first", "second", "change", "95% interval", "second is"]
    print_table(headings, (list(asdict(item).values()) for item in found.differences), digits=4)
    print(f"\n{KEY}")


def step(stage: str, bundle: str, root: str, study: str, overrides: str) -> None:
    """Run one task of a compiled pipeline, as its pods do."""
    from coxa.pipelines.bundle import Bundle
    from coxa.pipelines.pod import run_task

    folder = Path(unquote(root)).absolute()
    raise typer.Exit(
        run_task(unquote(stage), Bundle.decode(bundle), folder, unquote(study), unquote(overrides))
    )


def _started(engine: str, host: str | None, pipeline: Pipeline, parameters: dict[str, str]) -> Run:
    from coxa.pipelines.server import Server

    if host is None:
        raise InputError("there is no cluster to submit to. Give --host, or set COXA_CLUSTER_HOST.")
    if engine == "kfp":
        from coxa.pipelines.kubeflow_run import KubeflowRun

        return KubeflowRun(Server(host), pipeline, parameters)
    from coxa.pipelines.argo_run import ArgoRun

    return ArgoRun(Server(host), pipeline, parameters)


def _wait_for(run: Run, pipeline: Pipeline, as_json: bool) -> None:
    from coxa.pipelines.following import SUCCEEDED, follow

    for change in follow(run, pipeline):
        if as_json:
            print_json(asdict(change))
            continue
        heading = f"{time.strftime('%H:%M:%S')}  {change.stage or 'The run'}: {change.state}"
        # A pod's log must not steer the terminal.
        lines = (re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line) for line in change.last_lines)
        print(heading, *(f"    | {line}" for line in lines), sep="\n", flush=True)
    raise typer.Exit(int(change.state != SUCCEEDED))


def _compiled(pipeline: Pipeline, engine: str) -> str:
    if engine == "kfp":
        from coxa.pipelines.kubeflow import compile_kubeflow

        return compile_kubeflow(pipeline)
    from coxa.pipelines.argo import compile_argo
    from coxa.settings.files import dump_yaml

    # Kubernetes reads YAML 1.1, in which a bare `on` or `no` is not text.
    return dump_yaml(compile_argo(pipeline), version=(1, 1)).removeprefix("%YAML 1.1\n")
