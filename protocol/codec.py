"""The two encodings behind one interface. A payload is one line, without its line end."""

import json
from collections.abc import Iterable
from typing import Protocol

from engine.errors import InputError
from engine.orders import Order
from engine.state import State
from engine.table import Table
from protocol import jsoncodec, xmlcodec


class Codec(Protocol):
    """Decoding raises `InputError`, naming the cause and the place."""

    def decode_table(self, payload: bytes) -> Table: ...

    def encode_table(self, table: Table) -> bytes: ...

    def decode_state(self, payload: bytes, table: Table, earlier: State | None = None) -> State:
        """`earlier` lends its size and terrain to a payload that has none."""

    def encode_state(self, state: State, fog: bool = False) -> bytes: ...

    def decode_orders(self, payload: bytes) -> list[Order]: ...

    def encode_orders(self, orders: Iterable[Order]) -> bytes: ...


CODECS: dict[str, Codec] = {"json": jsoncodec, "xml": xmlcodec}
_BY_FIRST_BYTE: dict[bytes, Codec] = {b"{": jsoncodec, b"[": jsoncodec, b"<": xmlcodec}


def is_payload(line: bytes) -> bool:
    return line.lstrip()[:1] in _BY_FIRST_BYTE


def codec_of(payload: bytes) -> Codec:
    """The encoding is never announced, so the payload's first character decides."""
    if not is_payload(payload):
        raise InputError(f"{payload[:40].decode(errors='replace')!r} is neither JSON nor XML")
    return _BY_FIRST_BYTE[payload.lstrip()[:1]]


def is_json_file(start: bytes) -> bool:
    """Whether a file that starts so is JSON rather than XML, in any of Unicode's encodings."""
    return codec_of(start.decode(json.detect_encoding(start), "replace").encode()) is jsoncodec
