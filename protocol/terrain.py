"""Terrain as it is sent: one digit a cell, or runs such as `A4BA8`."""

import re
from functools import lru_cache

from engine.errors import InputError
from engine.state import FLOOR, WALL

_CELLS = {"A": FLOOR, "B": WALL}
_RUN = re.compile(r"([AB])([0-9]{0,6})")


@lru_cache(maxsize=16)
def decode_terrain(text: str, cells: int) -> str:
    """One digit a cell. Cached, because a game sends the same terrain on every frame."""
    text = "".join(text.split())
    return _expand(text, cells) if text[:1] in _CELLS else text


def _expand(text: str, cells: int) -> str:
    if stray := _RUN.sub("", text):
        raise InputError(f"the run-length terrain has a stray {stray[0]!r}")
    runs = [(_CELLS[letter], int(length or 1)) for letter, length in _RUN.findall(text)]
    total = sum(length for _, length in runs)
    if total == cells - 1:
        # microRTS drops a last run of length 1.
        runs.append((WALL if runs[-1][0] == FLOOR else FLOOR, 1))
    elif total != cells:
        raise InputError(f"the run-length terrain has {total} cells, but the map has {cells}")
    return "".join(cell * length for cell, length in runs)
