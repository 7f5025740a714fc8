"""Telling whether stored games were played by the code that is running now."""

import hashlib
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).resolve().parents[2]
_NOT_PLAYING = ("bot/arena/", "bot/bench/", "bot/cli/", "bot/entry/", "bot/replay/")


@cache
def code_fingerprint() -> str:
    """Changes with the source of the rules or the agents, but not with that of the tools."""
    digest = hashlib.sha256()
    for path in sorted([*_ROOT.glob("engine/**/*.py"), *_ROOT.glob("bot/**/*.py")]):
        if not path.relative_to(_ROOT).as_posix().startswith(_NOT_PLAYING):
            digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:16]
