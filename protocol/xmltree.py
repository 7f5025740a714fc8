"""Reading XML without DOCTYPEs, and writing it on one line."""

from functools import lru_cache
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat
from xml.sax.saxutils import quoteattr

from engine.errors import InputError
from protocol.records import Record

MAX_TAGS = 50_000
"""Twice those of the largest state. Parsing holds the GIL, and so holds up every other game."""

_quoted = lru_cache(maxsize=256)(quoteattr)


def new_parser() -> expat.XMLParserType:
    """A parser that refuses a DOCTYPE, and with it all entities."""
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = _refuse_doctype
    return parser


def feed(parser: expat.XMLParserType, data: bytes, *, last: bool) -> None:
    try:
        parser.Parse(data, last)
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"not valid XML: {error}") from None


def parse(data: bytes, *roots: str) -> Element:
    """The document's root element, which must have one of these tags."""
    if data.count(b"<") > MAX_TAGS:
        raise InputError(f"the XML has more than the limit of {MAX_TAGS} tags")
    builder = TreeBuilder()
    parser = new_parser()
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    feed(parser, data, last=True)
    root = builder.close()
    check_root(root.tag, *roots)
    return root


def check_root(found: str, *roots: str) -> None:
    if found not in roots:
        raise InputError(f"the root element is <{found[:60]}>, not <{roots[0]}>")


def child(parent: Element, name: str) -> Element:
    for each in parent:
        if each.tag == name:
            return each
    raise InputError(f"<{parent.tag}> has no <{name}>")


def tag(name: str, attributes: Record, content: str = "") -> str:
    """One element as text. ElementTree's writer is too slow to run on every frame."""
    pairs = [
        f" {key}={_quoted(value)}" if type(value) is str else f' {key}="{value}"'
        for key, value in attributes.items()
    ]
    return f"<{name}{''.join(pairs)}" + (f">{content}</{name}>" if content else "/>")


def _refuse_doctype(*_: object) -> NoReturn:
    raise InputError("XML with a DOCTYPE or entities is refused; remove the <!DOCTYPE ...>")
