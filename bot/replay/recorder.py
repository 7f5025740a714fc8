"""Writes a replay while its game is played."""

import secrets
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path

from bot.replay.encoding import FrameEncoder, header_line, result_line
from bot.replay.format import SUFFIX, Header
from bot.replay.output import slug
from bot.replay.writers import BackgroundWriter, MemoryWriter
from engine.outcome import Result, Turn
from engine.state import State


class Recording:
    """An `engine.outcome.Observer` that never raises and, during the game, never waits.

    What goes wrong is logged and left in `failure`; the replay then ends where it had got to.
    """

    def __init__(self, spool: BackgroundWriter | MemoryWriter, header: Header) -> None:
        self._encoder = FrameEncoder()
        self._spool = spool
        self._write(lambda: header_line(header))

    @property
    def failure(self) -> str | None:
        """Why the file is missing or cut short, if it is."""
        return self._spool.failure

    def frame(self, state: State, turns: Mapping[int, Turn]) -> None:
        self._write(lambda: self._encoder.line(state, turns))

    def finish(self, result: Result, final: State | None) -> None:
        if final is not None:
            self.frame(final, {})
        self._write(lambda: result_line(result))
        self._spool.finish()

    def _write(self, encode: Callable[[], bytes]) -> None:
        if self.failure is None:
            try:
                self._spool.write(encode())
            except (TypeError, ValueError, AttributeError, OverflowError) as error:
                # Users' own agents supply part of a frame, and may supply anything.
                self._spool.fail(f"a frame cannot be stored: {error}")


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
