"""A gzip file written by a thread of its own, so that the disk never holds up a game."""

import atexit
import gzip
import threading
from collections import deque
from pathlib import Path

import structlog

FLUSH_SECONDS = 0.05
"""A kill loses at most this much of a game."""
PATIENCE_SECONDS = 5.0
"""How long a slow disk is waited for at the end of a game, and again when the program exits."""
MAX_BACKLOG_BYTES = 64 * 2**20

log = structlog.get_logger()


class Spool:
    """Never raises. After a failure it drops all lines, and the file keeps what it had."""

    def __init__(self, path: Path, *, overwrite: bool) -> None:
        self.path = path
        self.failure: str | None = None
        self._mode = "wb" if overwrite else "xb"
        self._lines: deque[bytes] = deque()
        # Two counters, each raised by one thread only, need no lock.
        self._bytes_given = 0
        self._bytes_written = 0
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="replay writer", daemon=True)
        self._thread.start()
        atexit.register(self.close)

    def write(self, line: bytes) -> None:
        if self._bytes_given - self._bytes_written > MAX_BACKLOG_BYTES:
            self.fail("the disk is too slow")
        if self.failure is None:
            self._bytes_given += len(line)
            self._lines.append(line)

    def fail(self, cause: str) -> None:
        if self.failure is None:
            self.failure = cause
            log.warning("recording stopped; the game goes on", path=str(self.path), cause=cause)

    def close(self) -> None:
        self._closing.set()
        self._thread.join(PATIENCE_SECONDS)
        if self._thread.is_alive():
            log.warning("the replay is still waiting for the disk", path=str(self.path))
        else:
            atexit.unregister(self.close)

    def _run(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with gzip.GzipFile(self.path, self._mode, compresslevel=6) as file:
                self._drain(file)
                while not self._closing.wait(FLUSH_SECONDS):
                    self._drain(file)
                self._drain(file)
        except OSError as error:
            self.fail(error.strerror or str(error))

    def _drain(self, file: gzip.GzipFile) -> None:
        if batch := b"".join([self._lines.popleft() for _ in range(len(self._lines))]):
            file.write(batch)
            file.flush()
            self._bytes_written += len(batch)
