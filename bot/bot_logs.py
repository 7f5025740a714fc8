"""Log files for what other people's bots print."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from engine.compiler.cache import cache_folder

GAME_BYTES = 64 * 2**10
LOG_BYTES = 4 * 2**20
FOLDER_BYTES = 64 * 2**20
_KEPT_S = 7 * 24 * 3600
_DRAIN_S = 2.0


def bot_log(kind: str) -> Path:
    """This process's log for players of one kind; the null device if the cache is unwritable.

    Call it before each game: that is when a full log loses its older half.
    """
    log = cache_folder() / "logs" / f"{kind}-{os.getpid()}.log"
    try:
        if not log.exists():
            log.parent.mkdir(parents=True, exist_ok=True)
            _clear_old_logs(log.parent)
        elif log.stat().st_size > LOG_BYTES:
            _keep_newer_half(log)
            _clear_old_logs(log.parent)
        log.touch()
    except OSError:
        return Path(os.devnull)
    return log


@contextmanager
def bot_output_pipe(kind: str) -> Iterator[BinaryIO]:
    """For a bot's output in one game. It is always read, and its start and end are logged."""
    reading, writing = os.pipe()
    reader = threading.Thread(target=_drain, args=(reading, bot_log(kind)), daemon=True)
    reader.start()
    try:
        with os.fdopen(writing, "wb") as pipe:
            yield pipe
    finally:
        reader.join(_DRAIN_S)


def _drain(descriptor: int, log: Path) -> None:
    """The end is kept as well as the start, because that is where a crash is explained."""
    half = GAME_BYTES // 2
    total, tail = 0, b""
    with os.fdopen(descriptor, "rb", buffering=0) as pipe:
        while chunk := pipe.read(GAME_BYTES):
            room = max(half - total, 0)
            _append(log, chunk[:room])
            tail = (tail + chunk[room:])[-half:]
            total += len(chunk)
    if total > GAME_BYTES:
        _append(log, f"\n[{total - GAME_BYTES:,} bytes are dropped]\n".encode())
    _append(log, tail)


def _append(log: Path, text: bytes) -> None:
    if text:
        with suppress(OSError), log.open("ab") as file:  # A full disk must not stop the reading.
            file.write(text)


def _keep_newer_half(log: Path) -> None:
    """In place, since a JVM may have the file open."""
    with log.open("rb") as file:
        file.seek(-LOG_BYTES // 2, os.SEEK_END)
        newer = file.read()
    log.write_bytes(newer)


def _clear_old_logs(folder: Path) -> None:
    # A log may be another user's, or another worker may be clearing too.
    logs = []
    for log in folder.glob("*.log"):
        with suppress(OSError):
            status = log.stat()
            logs.append((status.st_mtime, status.st_size, log))
    total = 0
    for modified, size, log in sorted(logs, reverse=True):
        total += size
        if total > FOLDER_BYTES or modified < time.time() - _KEPT_S:
            with suppress(OSError):
                log.unlink()
