"""Folders in the user's cache that are built once, however many processes ask at a time."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from engine.cache import cache_folder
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
                with TemporaryDirectory(dir=folder.parent) as scratch:
                    draft = Path(scratch, name)
                    draft.mkdir()
                    fill(draft)
                    draft.rename(folder)
    except OSError as error:
        raise UserError(
            f"cannot write {folder}: {error.strerror}; set MICRORTS_BOT_CACHE to a writable folder"
        ) from error
    return folder
