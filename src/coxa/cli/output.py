"""What commands print: tables for people, JSON lines for programs, and complaints."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import typer

from coxa.core.errors import InputError
from coxa.io.files import printable, to_json
from coxa.io.guards import ReaderError


def complain(message: object, level: str = "Error") -> None:
    print(printable(f"{level}: {message}"), file=sys.stderr)


def print_json(value: Any) -> None:
    print(to_json(value), flush=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[Any]], digits: int = 1) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    columns = (Column(printable(heading), overflow="fold") for heading in headings)
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for row in rows:
        table.add_row(*(printable(_cell(value, digits)) for value in row))
    if table.row_count:
        width = None if sys.stdout.isatty() else 1000  # a file or a pipe gets a line for each row
        Console(markup=False, emoji=False, highlight=False, width=width).print(table)


def _cell(value: Any, digits: int) -> str:
    if isinstance(value, list | tuple):
        return " to ".join(_cell(part, digits) for part in value)
    return (
        "–" if value is None else f"{value:.{digits}f}" if isinstance(value, float) else str(value)
    )


class Refusals:
    """Lets a batch go on past a refused input, and end with status 2; after a bug, with 1."""

    def __init__(self) -> None:
        self._status = 0

    @contextmanager
    def noted(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._status = self._status or 2
            complain(error)
        except ReaderError as error:
            self._status = 1
            complain(error)

    def exit(self) -> None:
        raise typer.Exit(self._status)
