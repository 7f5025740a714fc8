"""Log files for what other people's bots print."""

import os
import time
from contextlib import suppress
from pathlib import Path

from engine.cache import cache_folder

_KEPT_S = 7 * 24 * 3600


def chatter_log(kind: str) -> Path:
    """This process's log for players of one kind, to append to. Old logs are cleared away."""
    folder = cache_folder() / "logs"
    log = folder / f"{kind}-{os.getpid()}.log"
    if not log.exists():
        folder.mkdir(parents=True, exist_ok=True)
        for other in folder.glob("*.log"):
            with suppress(FileNotFoundError):  # Another worker may be clearing too.
                if other.stat().st_mtime < time.time() - _KEPT_S:
                    other.unlink()
    return log
