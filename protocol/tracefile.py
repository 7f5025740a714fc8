"""microRTS's own replays: an XML trace, usually the one member of a zip."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder

from engine.errors import InputError
from engine.orders import Order
from engine.state import State
from engine.table import Table
from protocol import xmlcodec, xmltree
from protocol.xmltree import child, tag

MAX_TRACE_BYTES = 512 * 2**20
MAX_ENTRY_BYTES = 8 * 2**20
_CHUNK = 2**16
_ROOT = "rts.Trace"
_ENTRY = "rts.TraceEntry"
# zipfile raises RuntimeError for a password and for an unknown method of compression.
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)


class Entry(NamedTuple):
    state: State
    """Before the frame's orders. A trace does not store the orders under way."""
    orders: tuple[Order, ...]
    """Player 0's, then player 1's, as requested: illegal ones too."""


@dataclass(frozen=True)
class Trace:
    table: Table
    entries: tuple[Entry, ...]
    """The start, each frame on which someone gave an order, and the end."""


def read_trace(path: Path) -> Trace:
    try:
        with _open(path) as stream:
            return _TraceReader().read(stream)
    except InputError as error:
        raise InputError(f"trace {path}: {error}") from None
    except OSError as error:
        raise InputError(f"cannot read the trace {path}: {error.strerror or error}") from None
    except _ZIP_ERRORS as error:
        raise InputError(f"trace {path}: the zip cannot be unpacked: {error}") from None


def write_trace(path: Path, trace: Trace) -> None:
    """Write a zip that microRTS's own trace viewer opens."""
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("game.xml", "w") as file,
    ):
        file.write(b"<%s>%s\n<entries>\n" % (_ROOT.encode(), xmlcodec.encode_table(trace.table)))
        for state, orders in trace.entries:
            content = xmlcodec.board_xml(state) + tag("actions", {}, xmlcodec.orders_xml(orders))
            file.write(tag(_ENTRY, {"time": state.time}, content).encode() + b"\n")
        file.write(b"</entries></%s>\n" % _ROOT.encode())


@contextmanager
def _open(path: Path) -> Iterator[IO[bytes]]:
    if path.suffix.lower() != ".zip" and not zipfile.is_zipfile(path):
        _check_size(path.stat().st_size)
        with path.open("rb") as file:
            yield file
        return
    with zipfile.ZipFile(path) as archive:
        member = next((each for each in archive.infolist() if not each.is_dir()), None)
        if member is None:
            raise InputError("the zip is empty")
        # zipfile never yields more than a member declares.
        _check_size(member.file_size)
        with archive.open(member) as stream:
            yield stream


def _check_size(size: int) -> None:
    if size > MAX_TRACE_BYTES:
        raise InputError(f"it unpacks to more than the limit of {MAX_TRACE_BYTES >> 20} MiB")


class _TraceReader:
    """Converts each entry as it ends, so that a long trace is never held as a tree."""

    def __init__(self) -> None:
        self._builder = TreeBuilder()
        self._parser = xmltree.new_parser()
        self._parser.StartElementHandler = self._start_root
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._builder.data
        self._table: Table | None = None
        self._entries: list[Entry] = []
        self._bytes_of_entry = 0

    def read(self, stream: IO[bytes]) -> Trace:
        while chunk := stream.read(_CHUNK):
            self._bytes_of_entry += len(chunk)
            if self._bytes_of_entry > MAX_ENTRY_BYTES:
                raise InputError(f"an entry is past the limit of {MAX_ENTRY_BYTES >> 20} MiB")
            xmltree.feed(self._parser, chunk, last=False)
        xmltree.feed(self._parser, b"", last=True)
        if self._table is None or not self._entries:
            raise InputError("it has no entries")
        return Trace(self._table, tuple(self._entries))

    def _start_root(self, name: str, attributes: dict[str, str]) -> None:
        xmltree.check_root(name, _ROOT)
        self._builder.start(name, attributes)
        self._parser.StartElementHandler = self._builder.start

    def _end(self, name: str) -> None:
        element = self._builder.end(name)
        if name == xmlcodec.TABLE and self._table is None:
            self._table = xmlcodec.table_from(element)
        elif name == _ENTRY:
            try:
                self._entries.append(self._entry(element))
            except InputError as error:
                raise InputError(f"entry {len(self._entries) + 1}: {error}") from None
            element.clear()
            self._bytes_of_entry = 0

    def _entry(self, element: Element) -> Entry:
        if self._table is None:
            raise InputError("no unit table comes before it")
        time = xmlcodec.READER.integer(element.attrib, "time")
        if self._entries and time < self._entries[-1].state.time:
            raise InputError(f"its time {time} is before that of the entry above")
        state = xmlcodec.state_from(child(element, xmlcodec.BOARD), self._table, time=time)
        return Entry(state, xmlcodec.orders_from(child(element, "actions")))
