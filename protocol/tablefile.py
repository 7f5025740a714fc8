"""Unit tables as users choose them: one that microRTS ships, or a file in its JSON or XML."""

from dataclasses import replace
from pathlib import Path

from engine.errors import InputError
from engine.table import ClashStrategy, Table, builtin_table
from protocol import jsoncodec, xmlcodec
from protocol.codec import is_json_file

MAX_TABLE_BYTES = 2**20

TableChoice = int | Table
"""The version of a built-in table, or a table of the user's own."""


def chosen_table(choice: TableChoice, clash_strategy: int | None = None) -> Table:
    """`clash_strategy` replaces the table's own."""
    table = choice if isinstance(choice, Table) else builtin_table(choice)
    return replace(table, clash_strategy=ClashStrategy(clash_strategy)) if clash_strategy else table


def read_table(path: Path) -> Table:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_TABLE_BYTES + 1)
        if len(data) > MAX_TABLE_BYTES:
            raise InputError(f"the file is larger than the limit of {MAX_TABLE_BYTES >> 20} MiB")
        if is_json_file(data):
            return jsoncodec.table_from(jsoncodec.parse_file(data))
        return xmlcodec.decode_table(data)
    except OSError as error:
        raise InputError(f"cannot read the table {path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"table {path}: {error}") from None
