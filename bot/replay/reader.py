"""Opens our replays and microRTS's traces alike. Unknown keys in a replay are skipped."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Generic, Literal, TypeVar

import orjson
from pydantic import Field, TypeAdapter, ValidationError

from bot.replay.format import FORMAT, SUFFIX, VERSION, Header
from bot.replay.model import Frame, Replay
from engine.agent import Thoughts
from engine.errors import InputError
from engine.orders import Order, Rejection
from engine.outcome import DRAW, Result, Turn
from engine.state import State, Underway, Unit
from engine.table import Table

_GZIP = b"\x1f\x8b"
_TRACE_SUFFIXES = (".zip", ".xml", ".json")
Row = TypeVar("Row")
MAX_UNPACKED_BYTES = 256 * 2**20
MAX_LINES = 1_000_000


def open_replay(path: Path | str, table: Table | None = None) -> Replay:
    """`table` is for a trace that holds none."""
    path = Path(path)
    if not is_trace(path):
        return read_recording(path)
    # Only traces need the compiled rules, which are slow to import.
    from bot.replay.traces import replay_of
    from protocol.tracefile import read_trace

    return replay_of(read_trace(path, table), path)


def is_trace(path: Path) -> bool:
    """Whether the file is microRTS's rather than ours. Ours may have any name."""
    try:
        with path.open("rb") as file:
            opening = file.read(len(_GZIP))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if opening == _GZIP:
        return False
    if opening == b"PK" or path.suffix.lower() in _TRACE_SUFFIXES:
        return True
    raise InputError(
        f"{path} is " + ("neither a replay nor a microRTS trace" if opening else "empty")
    )


def find_replays(paths: Iterable[Path]) -> list[Path]:
    """The files named, and the replays and trace zips at any depth in the folders named."""
    found: list[Path] = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist")
        if not path.is_dir():
            found.append(path)
            continue
        # Hidden files are left out: macOS puts a "._" twin beside each file that it copies.
        visible = path.rglob("[!.]*")
        inside = [each for each in visible if each.suffix.lower() in (SUFFIX, ".zip")]
        if not inside:
            raise InputError(f"the folder {path} has no {SUFFIX} or .zip file")
        found += sorted(inside)
    return list(dict.fromkeys(found))


@dataclass(frozen=True, kw_only=True)
class BoardRecord:
    table: Table
    width: int
    height: int
    terrain: str


@dataclass(frozen=True, kw_only=True)
class Changes(Generic[Row]):
    """To a list whose rows are keyed by unit ID."""

    drop: tuple[int, ...] = ()
    put: tuple[Row, ...] = ()
    sequence: tuple[int, ...] | None = None


@dataclass(frozen=True, kw_only=True)
class TurnRecord:
    player: Literal[0, 1]
    orders: tuple[Order, ...] = ()
    ms: Annotated[float, Field(allow_inf_nan=False)] = 0.0
    late: bool = False
    illegal: tuple[Rejection, ...] = ()
    fault: str | None = None
    thoughts: Thoughts | None = None

    def turn(self) -> Turn:
        return Turn(
            orders=self.orders,
            milliseconds=self.ms,
            late=self.late,
            illegal=self.illegal,
            fault=self.fault,
            thoughts=self.thoughts,
        )


@dataclass(frozen=True, kw_only=True)
class LineRecord:
    """Any line after the first: a frame if it has `time`, the end if it has `result`."""

    time: int | None = None
    board: BoardRecord | None = None
    stocks: tuple[int, int] | None = None
    units: Changes[Unit] = field(default_factory=Changes)
    underway: Changes[Underway] = field(default_factory=Changes)
    turns: tuple[TurnRecord, ...] = ()
    result: Result | None = None


_HEADER = TypeAdapter(Header)
_LINE = TypeAdapter(LineRecord)


def read_recording(path: Path) -> Replay:
    lines, is_whole = _unpack(path)
    with _place(path, 1):
        header = _header(lines[0] if lines else b"")
    frames = partial(_frames, path, lines)
    first = next(frames(), None)
    if first is None:
        raise InputError(f"{path} has no frames: its game ended, or was killed, before it began")
    last_frame, result = _ending(path, lines)
    is_cut = result is None or not is_whole
    return Replay(
        path=path,
        header=header,
        start=first.state,
        last_frame=last_frame,
        result=result,
        notes=(f"the file is cut off after frame {last_frame}",) if is_cut else (),
        frames=frames,
    )


def _unpack(path: Path) -> tuple[list[bytes], bool]:
    """The complete lines, and whether the file has its end. `gzip` would refuse a cut-off one."""
    unpacker = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16)
    with path.open("rb") as file:
        try:
            text = unpacker.decompress(file.read(MAX_UNPACKED_BYTES), MAX_UNPACKED_BYTES + 1)
        except zlib.error as error:
            raise InputError(f"{path} is damaged: {error}") from None
    if len(text) > MAX_UNPACKED_BYTES:
        raise InputError(f"{path} unpacks past the limit of {MAX_UNPACKED_BYTES >> 20} MB")
    if text.count(b"\n") > MAX_LINES:
        raise InputError(f"{path} has more than the limit of {MAX_LINES} lines")
    return text.split(b"\n")[:-1], unpacker.eof


def _header(line: bytes) -> Header:
    record = orjson.loads(line) if line.startswith(b"{") else {}
    if record.get("format") != FORMAT:
        raise InputError("this is not the header of a replay")
    if (version := record.get("version")) != VERSION:
        raise InputError(
            f"the replay has format version {version!r}, and this release reads version "
            f"{VERSION}; upgrade microrts-bot to open it"
        )
    return _HEADER.validate_python(record)


def _ending(path: Path, lines: list[bytes]) -> tuple[int, Result | None]:
    result = None
    for number in range(len(lines), 1, -1):
        with _place(path, number):
            line = _parse(lines[number - 1])
            result = result or line.result
            if result and result.winner not in (0, 1, DRAW):
                raise InputError(f"the winner is {result.winner}, not 0, 1 or {DRAW}")
        if line.time is not None:
            return line.time, result
    raise AssertionError("the caller has seen a frame")


def _frames(path: Path, lines: list[bytes]) -> Iterator[Frame]:
    decoder = _FrameDecoder()
    for number, text in enumerate(lines[1:], start=2):
        with _place(path, number):
            line = _parse(text)
            frame = None if line.time is None else decoder.frame(line.time, line)
        if frame is not None:
            yield frame


def _parse(text: bytes) -> LineRecord:
    return _LINE.validate_python(orjson.loads(text))


class _FrameDecoder:
    def __init__(self) -> None:
        self._board: BoardRecord | None = None
        self._time = 0
        self._stocks = (0, 0)
        self._units: dict[int, Unit] = {}
        self._underway: dict[int, Underway] = {}

    def frame(self, time: int, line: LineRecord) -> Frame:
        board = self._board = self._board or line.board
        if board is None:
            raise InputError("the first frame has no board")
        if time < self._time:
            raise InputError(f"frame {time} follows frame {self._time}")
        self._time = time
        self._stocks = line.stocks or self._stocks
        self._units = _apply(self._units, line.units, lambda unit: unit.id)
        self._underway = _apply(self._underway, line.underway, lambda each: each.order.unit_id)
        state = State(
            table=board.table,
            width=board.width,
            height=board.height,
            terrain=board.terrain,
            stocks=self._stocks,
            units=tuple(self._units.values()),
            underway=tuple(self._underway.values()),
            time=time,
        )
        return Frame(state, {each.player: each.turn() for each in line.turns})


def _apply(
    rows: dict[int, Row], changes: Changes[Row], key: Callable[[Row], int]
) -> dict[int, Row]:
    try:
        for unit_id in changes.drop:
            del rows[unit_id]
        rows.update((key(row), row) for row in changes.put)
        if changes.sequence is not None:
            return {unit_id: rows[unit_id] for unit_id in changes.sequence}
    except KeyError as error:
        raise InputError(f"a change names unit {error}, which is not there") from None
    return rows


@contextmanager
def _place(path: Path, number: int) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        raise InputError(f"{path}, line {number}: {key}: {first['msg']}") from None
    except (InputError, orjson.JSONDecodeError) as error:
        raise InputError(f"{path}, line {number}: {error}") from None
