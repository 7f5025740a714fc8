"""Users' text in files, tables and names, for all reports."""

import csv
import io
import re
from collections.abc import Container, Iterable
from typing import Any

import orjson
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_text(head: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(head)
    writer.writerows(map(_escape_formula, row) for row in rows)
    return text.getvalue()


def _escape_formula(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell


def printable(text: str) -> str:
    """With escapes in place of what a terminal would act on, line ends apart."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def literal(text: str, style: str = "") -> Text:
    """Text that is read neither as rich's markup nor as the terminal's control codes."""
    return Text(printable(text), style=style)


def text_table(
    headings: Iterable[str],
    rows: Iterable[Iterable[object]],
    numeric: Container[int] = (),
    **style: Any,
) -> Table:
    """The columns in `numeric` are aligned right and never wrap. `style` is for rich's `Table`."""
    style = {"box": None, "pad_edge": False, **style}
    table = Table(**style)
    for place, heading in enumerate(headings):
        if place in numeric:
            table.add_column(literal(heading), justify="right", no_wrap=True)
        else:
            table.add_column(literal(heading), overflow="fold")
    for row in rows:
        table.add_row(*(literal(str(cell)) for cell in row))
    return table


def show(parts: Iterable[RenderableType]) -> None:
    """Print to standard output. Plain text is neither wrapped nor read as markup."""
    for part in parts:
        is_text = isinstance(part, str)
        Console().print(literal(str(part)) if is_text else part, soft_wrap=is_text)


def indented_json(data: object) -> bytes:
    layout = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE | orjson.OPT_NON_STR_KEYS
    return orjson.dumps(data, default=tuple, option=layout)


def slug(name: str, length: int) -> str:
    """What is left of a name that is safe in a path or a link."""
    return re.sub(r"[^A-Za-z0-9]+", "-", name)[:length].strip("-")


def counted(number: float, noun: str) -> str:
    return f"{number:,.10g} {noun}{'' if number == 1 else 's'}"
