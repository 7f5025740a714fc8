"""Folders in the user's cache that are built once, however many processes ask at a time."""

import os
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from bot.files import whole_folder
from engine.compiler.cache import cache_folder
from engine.errors import UserError


def cached_folder(name: str, fill: Callable[[Path], None]) -> Path:
    """The folder of this name. It appears whole or not at all."""
    folder = cache_folder().absolute() / "java" / name
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{name}.lock")):
            if not folder.is_dir():
                with whole_folder(folder) as draft:
                    fill(draft)
                    _flush_to_disk(draft)
    except OSError as error:
        raise UserError(
            f"cannot write {folder}: {error.strerror}; set MICRORTS_BOT_CACHE to a writable folder"
        ) from error
    return folder


def _flush_to_disk(folder: Path) -> None:
    """Else a power cut, or a network disk that reports late, leaves the folder with empty files."""
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("ab") as file:
            os.fsync(file.fileno())
