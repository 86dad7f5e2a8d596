"""Options that several commands share."""

from typing import Annotated

from typer import Argument, Option

from coxa.cli.output import Refusals
from coxa.core.errors import InputError

Scans = Annotated[list[str], Argument(metavar="SCAN...", help="Files or folders.")]
Models = Annotated[
    str | None,
    Option(metavar="DIR", help="A model folder, or builtin. By default ./models, or else builtin."),
]
AgeDays = Annotated[float | None, Option(min=0, help="Tells Graf's types IIa and IIb apart.")]
MatureDays = Annotated[float, Option(help="The age from which type IIa is IIb.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Spacing = Annotated[
    str | None,
    Option(
        metavar="MM[,MM,MM]",
        help="The pixel size as x, y, z. Overrides the file's. "
        "x alone keeps the pixels' shape; a z makes a stack of frames a volume.",
    ),
]
LabelMap = Annotated[
    str | None,
    Option(metavar="1=pelvis,...", help="The names of mask values other than the standard ones."),
]
Axes = Annotated[
    str,
    Option(
        help="The probe's axes along the file's columns, rows and slices: "
        "x runs cranial to caudal, "
        "y is depth and z the sweep. A minus reverses one, as in --axes=-xzy."
    ),
]


def spacing_of(text: str | None) -> float | tuple[float, ...] | None:
    from coxa.io.scans import parse_spacing

    try:
        return None if text is None else parse_spacing(text)
    except ValueError as error:
        raise InputError(f"--spacing {text!r} {error}.") from None


def label_map_of(text: str | None) -> dict[int, str]:
    from coxa.io.labels import parse_label_map

    return {} if text is None else parse_label_map(text)


def expand(given: list[str], refusals: Refusals) -> list[str]:
    """Return the scans that files and folders name."""
    from coxa.io.scans import find_scans

    paths = []
    for name in given:
        with refusals.noted():
            if not (found := list(find_scans(name))):
                raise InputError(f"{name}: holds no scans. Check the path.")
            paths += found
    return paths
