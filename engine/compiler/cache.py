"""Where compiled kernels are kept: in a folder named after all the source that they depend on."""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

import engine

KEPT_SECONDS = 30 * 24 * 3600

_ROOT = Path(engine.__file__).resolve().parents[1]
_PACKAGES = ("engine", "protocol", "bot")
# Parsing every file would slow each start. A match in a comment or a string does no harm.
_IMPORT = re.compile(r"(?:from *(\.*)([\w.]*) *)?import\b(?= *(\((?:#.*|[^)])*|[^;\n]*))")
_folders_in_use: set[Path] = set()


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
    folder = cache_folder() / "kernels" / f"{path.stem}-{digest.hexdigest()[:16]}"
    _folders_in_use.add(folder)
    return folder


def prune_kernels() -> None:
    """Date the folders in use, and remove those unused for a month, such as an old release's."""
    for folder in (cache_folder() / "kernels").glob("*-" + "[0-9a-f]" * 16):
        # A shared cache holds other users' folders, and another process may be pruning too.
        with suppress(OSError):
            if folder in _folders_in_use:
                os.utime(folder)
            elif folder.stat().st_mtime < time.time() - KEPT_SECONDS:
                shutil.rmtree(folder)


def _with_imports(path: Path) -> set[Path]:
    found, waiting = {path}, [path]
    while waiting:
        fresh = _imports(waiting.pop()) - found
        found |= fresh
        waiting += fresh
    return found


@cache
def _imports(path: Path) -> set[Path]:
    return {file for module in set(_imported_modules(path)) for file in _files_of(module)}


def _imported_modules(path: Path) -> Iterator[str]:
    """As paths without a suffix: in our packages, or else beside the file."""
    text = re.sub(r"\\\r?\n|\t", " ", _text(path).decode(errors="replace"))
    for dots, module, names in _IMPORT.findall(text):
        start = str(path.parent) + "/.." * (len(dots) - 1)
        yield start
        for name in re.findall(r"\w[\w.]*|\*", names):
            parts = re.findall(r"\w+", f"{module} {name}")
            folder = str(_ROOT) if not dots and parts and parts[0] in _PACKAGES else start
            for part in parts:
                yield (folder := f"{folder}/{part}")


@cache
def _files_of(module: str) -> list[Path]:
    files = (f"{module}.py", f"{module}/__init__.py")
    return [Path(file).resolve() for file in filter(os.path.isfile, files)]


@cache
def _text(path: Path) -> bytes:
    return path.read_bytes()
