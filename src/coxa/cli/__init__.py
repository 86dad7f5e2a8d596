"""The `coxa` command. Numeric libraries are imported inside commands, so that help is instant."""

import atexit
import gc
import io
import sys
import warnings
from typing import Annotated

import typer

from coxa.cli import cluster, compare_labels, draft, exam, measure, studies
from coxa.cli.output import complain
from coxa.core.errors import InputError
from coxa.io.guards import ReaderError

_TRAINING_EXTRA = {
    "dvc",
    "kfp",
    "lightning",
    "matplotlib",
    "mlflow",
    "monai",
    "optuna",
    "ruamel",
    "sklearn",
    "timm",
    "torch",
}

app = typer.Typer(
    help="Measure infant hip dysplasia from ultrasound. Research software, not a medical device.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for _command in (
    studies.init,
    studies.upgrade,
    studies.simulate,
    studies.check,
    measure.measure,
    exam.exam,
    measure.legs,
    draft.draft,
    compare_labels.score,
    compare_labels.agreement,
    cluster.compile,
    cluster.submit,
    cluster.compare,
    studies.stage,
    cluster.step,
):
    app.command()(_command)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"coxa {version('coxa')}")
        raise typer.Exit


@app.callback()
def _common_options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a file's name need not be in its encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    atexit.register(gc.freeze)  # the last sweep of the libraries' objects takes up to a second
    warnings.showwarning = lambda message, *_, **__: complain(message, "Warning")
    try:
        app(prog_name="coxa")
    except InputError as error:
        complain(error)
        sys.exit(2)
    except ReaderError as error:
        complain(error)
        sys.exit(1)
    except MemoryError:
        complain("there is not enough memory. Free some, or crop or split the scans.")
        sys.exit(1)
    except ModuleNotFoundError as error:
        if str(error.name).partition(".")[0] not in _TRAINING_EXTRA:
            raise
        complain(
            f"this needs {error.name}. Install coxa with its extra, as `pip install '.[train]'`."
        )
        sys.exit(2)
    except OSError as error:
        complain(f"{error.filename or 'an output'}: cannot be written: {error.strerror or error}.")
        sys.exit(2)
