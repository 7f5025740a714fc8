"""microRTS map files."""

from pathlib import Path
from xml.etree import ElementTree

from engine.errors import InputError
from engine.state import State
from engine.table import Table
from protocol import xmlcodec, xmltree

MAX_MAP_BYTES = 8 * 2**20


def read_map(path: Path, table: Table) -> State:
    try:
        with path.open("rb") as file:
            return parse_map(file.read(MAX_MAP_BYTES + 1), table)
    except OSError as error:
        raise InputError(f"cannot read the map {path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"map {path}: {error}") from None


def parse_map(data: bytes, table: Table) -> State:
    if len(data) > MAX_MAP_BYTES:
        raise InputError(f"the file is larger than the limit of {MAX_MAP_BYTES >> 20} MiB")
    return xmlcodec.state_from(xmltree.parse(data, xmlcodec.BOARD), table)


def map_xml(state: State) -> bytes:
    """The board as a map file, one unit a line. Time and orders under way are no part of it."""
    root = ElementTree.fromstring(xmlcodec.board_xml(state))
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode").encode() + b"\n"
