"""microRTS's own replays: a trace in XML or JSON, usually the one member of a zip."""

import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple, TypeVar
from xml.etree.ElementTree import Element, TreeBuilder

from engine.errors import InputError
from engine.orders import Order
from engine.state import State
from engine.table import Table, builtin_table
from protocol import jsoncodec, records, xmlcodec, xmltree
from protocol.codec import is_json_file
from protocol.xmltree import child, tag

MAX_TRACE_BYTES = 512 * 2**20
MAX_JSON_BYTES = 128 * 2**20
"""Less, because JSON is parsed whole."""
MAX_ENTRY_BYTES = 8 * 2**20
ASSUMED_VERSION = 1
"""Of the table for a trace that has none: microRTS's own default."""
_CHUNK = 2**16
_ROOT = "rts.Trace"
_ENTRY = "rts.TraceEntry"
# zipfile raises RuntimeError for a password and for an unknown method of compression.
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)

_Source = TypeVar("_Source")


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
    is_table_assumed: bool = False


def read_trace(path: Path, table: Table | None = None) -> Trace:
    """`table` is for a trace that holds none."""
    builder = _TraceBuilder(table)
    try:
        with _open(path) as stream:
            start = stream.read(_CHUNK)
            if is_json_file(start):
                _read_json(start + stream.read(MAX_JSON_BYTES), builder)
            else:
                _XmlReader(builder).read(start, stream)
        return builder.trace()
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


class _TraceBuilder:
    def __init__(self, table: Table | None) -> None:
        self._table = table or builtin_table(ASSUMED_VERSION)
        self._is_table_assumed = table is None
        self._entries: list[Entry] = []

    def set_table(self, table: Table) -> None:
        if self._entries:
            raise InputError("its unit table must come before its entries")
        self._table, self._is_table_assumed = table, False

    def add(
        self, read: Callable[[_Source, Table], tuple[State, tuple[Order, ...]]], source: _Source
    ) -> None:
        try:
            state, orders = read(source, self._table)
            if self._entries and state.time < self._entries[-1].state.time:
                raise InputError(f"its time {state.time} is before that of the entry above")
        except InputError as error:
            hint = "; it has no unit table, and --table names one" if self._is_table_assumed else ""
            raise InputError(f"entry {len(self._entries) + 1}: {error}{hint}") from None
        self._entries.append(Entry(state, orders))

    def trace(self) -> Trace:
        if not self._entries:
            raise InputError("it has no entries")
        return Trace(self._table, tuple(self._entries), self._is_table_assumed)


def _read_json(data: bytes, builder: _TraceBuilder) -> None:
    if len(data) > MAX_JSON_BYTES:
        raise InputError(f"it is past the limit of {MAX_JSON_BYTES >> 20} MiB for JSON")
    document = jsoncodec.parse_file(data)
    entries = records.field(document, "entries", list.copy, "a list")
    if "utt" in document:
        builder.set_table(jsoncodec.table_from(document["utt"]))
    for record in entries:
        builder.add(jsoncodec.entry_from, record)


class _XmlReader:
    """Converts each entry as it ends, so that a long trace is never held as a tree."""

    def __init__(self, trace: _TraceBuilder) -> None:
        self._trace = trace
        self._tree = TreeBuilder()
        self._parser = xmltree.new_parser()
        self._parser.StartElementHandler = self._start_root
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._tree.data
        self._bytes_of_entry = 0

    def read(self, chunk: bytes, rest: IO[bytes]) -> None:
        while chunk:
            self._bytes_of_entry += len(chunk)
            if self._bytes_of_entry > MAX_ENTRY_BYTES:
                raise InputError(f"an entry is past the limit of {MAX_ENTRY_BYTES >> 20} MiB")
            xmltree.feed(self._parser, chunk, last=False)
            chunk = rest.read(_CHUNK)
        xmltree.feed(self._parser, b"", last=True)

    def _start_root(self, name: str, attributes: dict[str, str]) -> None:
        xmltree.check_root(name, _ROOT)
        self._tree.start(name, attributes)
        self._parser.StartElementHandler = self._tree.start

    def _end(self, name: str) -> None:
        element = self._tree.end(name)
        if name == xmlcodec.TABLE:
            self._trace.set_table(xmlcodec.table_from(element))
        elif name == _ENTRY:
            self._trace.add(_xml_entry, element)
            element.clear()
            self._bytes_of_entry = 0


def _xml_entry(element: Element, table: Table) -> Entry:
    time = xmlcodec.READER.integer(element.attrib, "time")
    state = xmlcodec.state_from(child(element, xmlcodec.BOARD), table, time=time)
    return Entry(state, xmlcodec.orders_from(child(element, "actions")))
