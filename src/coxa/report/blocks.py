"""What a page is made of."""

import base64
import io
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image


@dataclass(frozen=True)
class Table:
    """Cells are text or numbers. Rows and columns that quote the thesis are set apart by index."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Any]]
    note: str = ""
    paper_rows: Collection[int] = ()
    paper_columns: Collection[int] = ()
    is_folded: bool = False


@dataclass(frozen=True)
class Figure:
    title: str
    picture: Image.Image
    is_photo: bool = False
    is_folded: bool = False

    @property
    def source(self) -> str:
        """The picture itself, as an address, so that the page needs no other file."""
        kind, encoded = "jpeg" if self.is_photo else "png", io.BytesIO()
        self.picture.convert("RGB").save(encoded, kind, quality=88)
        return f"data:image/{kind};base64,{base64.b64encode(encoded.getvalue()).decode()}"


@dataclass
class Chapter:
    title: str
    text: str
    blocks: list[Table | Figure] = field(default_factory=list)


def render(package: str, template: str, **values: Any) -> str:
    """Return a page, in which every value is text and never markup."""
    pages = Environment(loader=PackageLoader(package), autoescape=True, undefined=StrictUndefined)
    pages.filters |= {"cell": cell, "anchor": _anchor}
    return pages.get_template(template).render(values)


def _anchor(title: str) -> str:
    return re.sub(r"\W+", "-", title.lower())


def cell(value: Any, digits: int = 2) -> str:
    """Return a value as a table shows it; a dash where there is none."""
    if value is None or value != value:
        return "–"
    if isinstance(value, list | tuple):
        return " to ".join(cell(part, digits) for part in value)
    return f"{value:.{digits}f}" if isinstance(value, float) else str(value)


def with_interval(
    value: float | None, interval: Sequence[float | None] | None, digits: int = 2
) -> str:
    return cell(value, digits) + (f" ({cell(interval, digits)})" if interval else "")


def p_value(p: float | None) -> str:
    if p is None:
        return "–"
    return f"{p:.3f}" if p >= 0.001 else f"{p:.0e}" if p > 0 else "< 1e-300"
