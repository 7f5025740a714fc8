"""A replay as one HTML file that needs no server and no network."""

import base64
import gzip
import os
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import jinja2
import orjson

from bot.files import write_whole
from bot.replay.reader import open_replay
from bot.replay.viewer.payload import payloads
from engine.errors import InputError
from engine.table import Table

_SIGNATURE = b'<meta name="generator" content="microrts-bot replay view">'
_SCRIPTS = (
    *("dom", "game", "camera", "board", "charts"),
    *("panels", "moments", "search", "transport", "main"),
)
"""In the order in which they depend on each other; the page joins them into one module."""


def write_page(replay_path: Path, out_path: Path, table: Table | None = None) -> None:
    """Replaces `out_path`. Raises `InputError`, and writes nothing, if the replay is unreadable."""
    replay = open_replay(replay_path, table)
    page = jinja2.Template(_source("page.html"), autoescape=True).render(
        names=replay.names,
        style=_source("style.css"),
        script="\n".join(_source(f"{name}.js") for name in _SCRIPTS),
        is_fogged=replay.is_fogged,
        views={side: _packed(payload) for side, payload in payloads(replay).items()},
    )
    write_whole(out_path, page.encode())


def page_paths(replays: Sequence[Path], out: Path | None) -> dict[Path, Path]:
    """Where each page goes: beside its replay, to an .html file, or into a folder."""
    if out is None:
        pages = {path: path.with_suffix(".html") for path in replays}
    elif out.suffix.lower() in (".html", ".htm"):
        pages = dict.fromkeys(replays, out)
    else:
        root = os.path.commonpath([path.resolve().parent for path in replays])
        pages = {p: out / p.resolve().relative_to(root).with_suffix(".html") for p in replays}
    owners: dict[Path, Path] = {}
    for path, page in pages.items():
        if owners.setdefault(page, path) != path:
            raise InputError(f"{owners[page]} and {path} would both be written to {page}")
    return pages


def is_page(path: Path) -> bool:
    """Whether `write_page` made the file."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _SIGNATURE in file.read(512)


def _packed(payload: object) -> str:
    """In base64, no text of a user's can close the element that holds it."""
    return base64.b64encode(gzip.compress(orjson.dumps(payload), compresslevel=6, mtime=0)).decode()


def _source(name: str) -> str:
    return (files(__name__) / "assets" / name).read_text(encoding="utf-8")
