"""From what a user types after `--table` to a unit table."""

from bot.files import user_path
from engine.errors import InputError
from protocol.tablefile import TableChoice, read_table

_VERSIONS = ("1", "2", "3")


def resolve_table(spec: str | int) -> TableChoice:
    """A version, or else a file."""
    text = str(spec)
    if text.strip() in _VERSIONS:
        return int(text)
    path = user_path(text)
    if not (text and path.exists()):
        raise InputError(f"the unit table {text!r} is not 1, 2 or 3, and there is no such file")
    return read_table(path)
