"""Commands that launch the workflow on a cluster, and review its runs."""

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
    as_json: options.Json = False,
) -> None:
    """Compile this workspace's pipeline and start a run of it."""
    from coxa.pipelines import pod
    from coxa.pipelines.bundle import Pipeline, as_text
    from coxa.pipelines.submit import Server, submit_argo, submit_kubeflow

    pipeline, overrides = Pipeline.of(Path(), image), "\n".join(changes or [])
    pod.check_overrides(pipeline.bundle, overrides)
    parameters = {"study": as_text(study), "overrides": as_text(overrides)}
    if dry_run:
        link = None
        _compiled(pipeline, engine)
    elif host is None:
        raise InputError("there is no cluster to submit to. Give --host, or set COXA_CLUSTER_HOST.")
    else:
        link = (submit_argo if engine == "argo" else submit_kubeflow)(
            Server(host), pipeline, parameters
        )

    folder = pod.run_folder(
        Path(pipeline.settings.cluster.mount_path), pipeline.bundle, study, overrides
    )
    if as_json:
        print_json(
            {
                "pipeline": pipeline.name,
                "parameters": parameters,
                "link": link,
                "results": str(folder),
            }
        )
        return
    if dry_run:
        needs = ((stage, *pipeline.needs(stage)) for stage in pipeline.stages)
        print_table(
            ["task", "image", "GPUs"],
            ([stage.task, pool.image, gpus] for stage, pool, gpus in needs),
        )
    print(
        f"Started {pipeline.name}: {link}"
        if link
        else f"Dry run of {pipeline.name}: nothing was sent."
    )
    print(f"Its workspace on the volume is {folder}.")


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
    from coxa.tracking.comparison import compare_runs, latest_runs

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
    print(f"First:  {found.first}\nSecond: {found.second}\n")
    print_table(
        ["changed", "first", "second"], ([name, *values] for name, values in found.changed.items())
    )
    print()
    headings = ["metric", "cases", "first", "second", "change", "95% interval", "second is"]
    print_table(headings, (list(asdict(item).values()) for item in found.differences), digits=4)


def step(stage: str, bundle: str, root: str, study: str, overrides: str) -> None:
    """Run one task of a compiled pipeline, as its pods do."""
    from coxa.pipelines.bundle import Bundle
    from coxa.pipelines.pod import run_task

    folder = Path(unquote(root)).absolute()
    raise typer.Exit(
        run_task(unquote(stage), Bundle.decode(bundle), folder, unquote(study), unquote(overrides))
    )


def _compiled(pipeline: Pipeline, engine: str) -> str:
    if engine == "kfp":
        from coxa.pipelines.kubeflow import compile_kubeflow

        return compile_kubeflow(pipeline)
    from coxa.pipelines.argo import compile_argo
    from coxa.settings.files import dump_yaml

    # Kubernetes reads YAML 1.1, in which a bare `on` or `no` is not text.
    return dump_yaml(compile_argo(pipeline), version=(1, 1)).removeprefix("%YAML 1.1\n")
