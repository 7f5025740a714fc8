"""Running a `cmd:` player for one game."""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from bot.arena.chatter import chatter_log
from bot.arena.players import Command

_GRACE_S = 2.0

# A subshell waits on a pipe from us and then kills the whole group. The pipe closes even if we
# are killed, and the bot still replaces the shell, so that its exit is the one we see.
_TETHER = 'exec 3<&0; (trap "" TERM; read _ <&3; kill -KILL 0) & exec "$@" </dev/null 3<&-'


@contextmanager
def started(command: Command, port: int) -> Iterator[subprocess.Popen[bytes]]:
    """Start the bot. Neither it nor its children outlive the block, or this process."""
    with chatter_log("cmd").open("ab") as log:
        process = subprocess.Popen(
            ["sh", "-c", _TETHER, "sh", *command.arguments(port)],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    with process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, signal.SIGTERM)
                process.wait(_GRACE_S)
