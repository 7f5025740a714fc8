"""Log files for what other people's bots print."""

import os
import time
from contextlib import suppress
from pathlib import Path

from engine.cache import cache_folder

_KEPT_S = 7 * 24 * 3600


def chatter_log(kind: str) -> Path:
    """This process's log for players of one kind; the null device if the cache is unwritable."""
    folder = cache_folder() / "logs"
    log = folder / f"{kind}-{os.getpid()}.log"
    try:
        if not log.exists():
            folder.mkdir(parents=True, exist_ok=True)
            _clear_old_logs(folder)
        log.touch()
    except OSError:
        return Path(os.devnull)
    return log


def _clear_old_logs(folder: Path) -> None:
    for log in folder.glob("*.log"):
        with suppress(OSError):  # It may be another user's, or another worker may be clearing too.
            if log.stat().st_mtime < time.time() - _KEPT_S:
                log.unlink()
