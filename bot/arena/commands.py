"""Running a `cmd:` player for one game."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from bot.arena.players import Command
from bot.bot_logs import bot_output_pipe
from bot.processes import Child
from engine.errors import SetupError

_GRACE_S = 2.0
# A shell also runs a script that has no `#!` line. The bot replaces it, so its exit is what we see.
_LAUNCHER = [] if sys.platform == "win32" else ["sh", "-c", 'exec "$@"', "sh"]


@contextmanager
def started(command: Command, port: int) -> Iterator[Child]:
    """Start the bot. Neither it nor its children outlive the block, or this process."""
    words = command.arguments(port)
    if shutil.which(words[0]) is None:
        raise SetupError(f"the machine that plays the game has no program {words[0]}")
    with (
        bot_output_pipe("cmd") as log,
        Child([*_LAUNCHER, *words], stdout=log, stderr=log, grace=_GRACE_S) as process,
    ):
        yield process
