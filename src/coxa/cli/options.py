"""Options that several commands share."""

from typing import Annotated

from typer import Option

from coxa.errors import InputError

Json = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Spacing = Annotated[
    str | None,
    Option(metavar="MM[,MM,MM]", help="The pixel size as x, y, z. Overrides the file's."),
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
