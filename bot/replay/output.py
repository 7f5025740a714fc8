"""Users' text in files, tables and names, for the reports of replays and tournaments alike."""

import csv
import io
import re
from collections.abc import Iterable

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


def slug(name: str, length: int) -> str:
    """What is left of a name that is safe in a path or a link."""
    return re.sub(r"[^A-Za-z0-9]+", "-", name)[:length].strip("-")


def counted(number: float, noun: str) -> str:
    return f"{number:,.10g} {noun}{'' if number == 1 else 's'}"
