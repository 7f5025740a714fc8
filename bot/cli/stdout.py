"""Keeps standard output for a command's results. What else is written there goes to the log."""

import atexit
import os
import sys
from typing import Any, TextIO

from bot.processes import close_pipe
from bot.user_agents import namespace

_PLAYERS = (namespace.PREFIX, "bot.user_agents.loading")
_COMMANDS = "bot.cli."


def reserve_stdout() -> None:
    """Descriptor 1 becomes standard error, for the sake of C code and child processes."""
    if sys.stdout is None or sys.stderr is None:
        return
    first = sys.stdout
    # For a file or a pipe, Windows would choose a code page that lacks most letters.
    encoding = "utf-8" if sys.platform == "win32" else first.encoding
    results = os.fdopen(
        os.dup(first.fileno()), "w", buffering=1, encoding=encoding, errors=first.errors
    )
    atexit.register(close_pipe, results)
    os.dup2(sys.stderr.fileno(), first.fileno())
    sys.stdout = _ByCaller(results)


class _ByCaller:
    """Players and commands share `sys.stdout`, on several threads, so the stack must tell."""

    def __init__(self, results: TextIO) -> None:
        self._results = results

    def __getattr__(self, name: str) -> Any:
        for module in namespace.calling_modules():
            if module.startswith(_PLAYERS):
                break
            if module.startswith(_COMMANDS) and module != __name__:
                return getattr(self._results, name)
        return getattr(sys.stderr, name)
