"""The header lines with which the game asks."""

import re
from typing import NamedTuple

from engine.budget import DEFAULT_BUDGET, Budget
from engine.errors import InputError

BUDGET = b"budget"
TABLE = b"utt"
PREGAME = b"preGameAnalysis"
GET_ACTION = b"getAction"
GAME_OVER = b"gameOver"
ACK = b"ack"

_LONGEST_PREGAME_MS = 3_600_000
_NUMBER = rb"\s+(-?[0-9]{1,19})"
_FORMS = {
    BUDGET: (_NUMBER * 2, "budget MILLISECONDS ITERATIONS"),
    TABLE: (b"", "utt"),
    PREGAME: (_NUMBER, "preGameAnalysis MILLISECONDS"),
    GET_ACTION: (rb"\s+([01])", "getAction 0 or getAction 1"),
    GAME_OVER: (rb"\s+(-1|0|1)", "gameOver 0, 1 or -1"),
}


class Request(NamedTuple):
    command: bytes
    numbers: tuple[int, ...]


def parse_request(line: bytes) -> Request | None:
    """`None` for an unknown command.

    Whatever follows the numbers is dropped. That includes the pre-game folder: a path that a
    peer names is never opened.
    """
    command = line.split(maxsplit=1)[0]
    if command not in _FORMS:
        return None
    pattern, usage = _FORMS[command]
    match = re.match(command + pattern + rb"(?:\s|$)", line)
    if not match:
        raise InputError(f"{line[:60].decode(errors='replace')!r} is not {usage}")
    return Request(command, tuple(map(int, match.groups())))


def budget_from(milliseconds: int, iterations: int) -> Budget:
    """Zero or less sets no limit. With no limit at all, a frame must still end."""
    if milliseconds <= 0 and iterations <= 0:
        return DEFAULT_BUDGET
    return Budget(
        milliseconds=milliseconds if milliseconds > 0 else None,
        iterations=iterations if iterations > 0 else None,
    )


def pregame_ms_from(milliseconds: int) -> int:
    """Zero or less sets no limit. The call must still end, so it gets a competition's hour."""
    return milliseconds if milliseconds > 0 else _LONGEST_PREGAME_MS


def budget_line(budget: Budget) -> bytes:
    milliseconds = -1 if budget.milliseconds is None else max(round(budget.milliseconds), 1)
    return b"%s %d %d" % (BUDGET, milliseconds, budget.iterations or -1)


def pregame_line(milliseconds: int, folder: str) -> bytes:
    """microRTS's own wrappers need the folder, and the two spaces before it."""
    return b'%s %d  "%s"' % (PREGAME, milliseconds, folder.encode())
