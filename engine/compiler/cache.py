"""Where compiled kernels are kept: in a folder named after all the source that they depend on."""

import hashlib
import os
import re
from functools import cache
from pathlib import Path

import platformdirs

_PACKAGES_ROOT = Path(__file__).resolve().parents[2]
_OWN_IMPORT = re.compile(rb"^from ((?:engine|bot)[\w.]*) import (\w*)", re.MULTILINE)


def cache_folder() -> Path:
    """The user's cache for this program; `MICRORTS_BOT_CACHE` moves it."""
    return Path(os.environ.get("MICRORTS_BOT_CACHE") or platformdirs.user_cache_dir("microrts-bot"))


@cache
def kernel_folder(source: str, *, bounds_checked: bool) -> Path:
    """The folder for the kernels of one file. Editing it, or a file it imports, gives a new one."""
    path = Path(source).resolve()
    digest = hashlib.sha256(b"checked" if bounds_checked else b"unchecked")
    for text in sorted(_text(each) for each in _with_imports(path)):
        digest.update(text)
    return cache_folder() / "kernels" / f"{path.stem}-{digest.hexdigest()[:16]}"


def _with_imports(path: Path) -> set[Path]:
    found, waiting = {path}, [path]
    while waiting:
        fresh = _imports(waiting.pop()) - found
        found |= fresh
        waiting += fresh
    return found


@cache
def _imports(path: Path) -> set[Path]:
    modules = (
        candidate.decode().replace(".", "/") + ".py"
        for module, name in _OWN_IMPORT.findall(_text(path))
        for candidate in (module, module + b"." + name)
    )
    return {file for module in modules if (file := _PACKAGES_ROOT / module).is_file()}


@cache
def _text(path: Path) -> bytes:
    return path.read_bytes()
