"""Writes a replay while its game is played, so that the disk never holds the game up."""

import atexit
import gzip
import io
import secrets
import threading
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from datetime import datetime
from pathlib import Path

import structlog

from bot.files import whole_file
from bot.replay.encoding import FrameEncoder, header_line, result_line
from bot.replay.format import SUFFIX, Header
from bot.replay.output import slug
from engine.outcome import Result, Turn
from engine.state import State

FLUSH_SECONDS = 0.05
"""A kill loses at most this much of a game."""
PATIENCE_SECONDS = 5.0
"""How long a slow disk is waited for at the end of a game, and again when the program exits."""
MAX_BACKLOG_BYTES = 64 * 2**20
COMPRESSION = 6

log = structlog.get_logger()


class BackgroundWriter:
    """A gzip file written by a thread of its own. Never raises; after a failure it drops all lines.

    A file that is to be overwritten stays as it is until the new one is finished and whole.
    """

    def __init__(self, path: Path, *, overwrite: bool) -> None:
        self.path = path
        self.failure: str | None = None
        self._overwrite = overwrite
        self._is_finished = False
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

    def finish(self) -> None:
        self._is_finished = True
        self.close()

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
            replaces = self._overwrite and self.path.is_file() and self.path.stat().st_size > 0
            with whole_file(self.path) if replaces else nullcontext(self.path) as target:
                self._write_until_closed(target)
                if replaces and (self.failure or not self._is_finished):
                    raise OSError("the game did not end, so the old file is kept")
        except OSError as error:
            self.fail(error.strerror or str(error))

    def _write_until_closed(self, target: Path) -> None:
        with gzip.GzipFile(target, "wb" if self._overwrite else "xb", COMPRESSION) as file:
            self._drain(file)
            while not self._closing.wait(FLUSH_SECONDS):
                self._drain(file)
            self._drain(file)

    def _drain(self, file: gzip.GzipFile) -> None:
        if batch := b"".join([self._lines.popleft() for _ in range(len(self._lines))]):
            file.write(batch)
            file.flush()
            self._bytes_written += len(batch)


class MemoryWriter:
    """For a replay that is sent elsewhere. `content` is None unless it is finished and whole."""

    def __init__(self) -> None:
        self.failure: str | None = None
        self.content: bytes | None = None
        self._buffer = io.BytesIO()
        self._file = gzip.GzipFile(fileobj=self._buffer, mode="wb", compresslevel=COMPRESSION)

    def write(self, line: bytes) -> None:
        self._file.write(line)

    def fail(self, cause: str) -> None:
        self.failure = cause
        log.warning("the game gets no replay", cause=cause)

    def finish(self) -> None:
        self._file.close()
        self.content = None if self.failure else self._buffer.getvalue()


class Recording:
    """An `engine.outcome.Observer` that never raises and, during the game, never waits.

    What goes wrong is logged and left in `failure`; the replay then ends where it had got to.
    """

    def __init__(self, writer: BackgroundWriter | MemoryWriter, header: Header) -> None:
        self._encoder = FrameEncoder()
        self._writer = writer
        self._write(lambda: header_line(header))

    @property
    def failure(self) -> str | None:
        """Why the file is missing or cut short, if it is."""
        return self._writer.failure

    def frame(self, state: State, turns: Mapping[int, Turn]) -> None:
        self._write(lambda: self._encoder.line(state, turns))

    def finish(self, result: Result, final: State | None) -> None:
        if final is not None:
            self.frame(final, {})
        self._write(lambda: result_line(result))
        self._writer.finish()

    def _write(self, encode: Callable[[], bytes]) -> None:
        if self.failure is None:
            try:
                self._writer.write(encode())
            except (TypeError, ValueError, AttributeError, OverflowError) as error:
                # Users' own agents supply part of a frame, and may supply anything.
                self._writer.fail(f"a frame cannot be stored: {error}")


class Recorder(Recording):
    """A recording to a file."""

    def __init__(self, path: Path, header: Header, *, overwrite: bool = False) -> None:
        self.path = path
        super().__init__(BackgroundWriter(path, overwrite=overwrite), header)


def fresh_path(folder: Path, header: Header) -> Path:
    """A path in `folder` that tells when and who, and that no other game will take."""
    names = (slug(each.name, 30) for each in header.players)
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-{'-vs-'.join(names)}-{secrets.token_hex(3)}"
    return folder / f"{stem}{SUFFIX}"
