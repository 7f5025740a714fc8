"""Writing files and folders so that a failure or a kill leaves the old one or the new, whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from engine.errors import InputError

_DRAFT_PREFIX = ".draft-"


def write_whole(path: Path, content: bytes) -> None:
    with whole_file(path) as draft:
        draft.write_bytes(content)


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yields a path of the same name to write to. It replaces `path` if the block succeeds."""
    with _errors_naming(path):
        if path.exists() and not path.is_file():  # A pipe or a device must stay what it is.
            yield path
            return
        target = Path(os.path.realpath(path))  # A link keeps pointing at the file.
        if target.exists():
            target.open("ab").close()  # A rename would ignore that the file is read-only.
        with _draft(target.parent, path.name) as draft:
            yield draft
            with draft.open("ab") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Yields a folder to fill. It becomes `path`, which is new or empty, if the block succeeds."""
    target = Path(os.path.realpath(path))
    # A folder that exists is kept: it may be a mount point, or a shell's working folder.
    is_kept = target.is_dir()
    with _errors_naming(path), _draft(target if is_kept else target.parent, "folder") as draft:
        draft.mkdir()
        yield draft
        if is_kept:
            for member in list(draft.iterdir()):
                member.rename(target / member.name)
        else:
            draft.rename(target)


def is_vacant(folder: Path) -> bool:
    """Whether it is missing or empty, apart from the draft that a killed write leaves."""
    members = folder.iterdir() if folder.exists() else ()
    return all(member.name.startswith(_DRAFT_PREFIX) for member in members)


@contextmanager
def _draft(folder: Path, name: str) -> Iterator[Path]:
    """On the target's own file system, where a rename is atomic."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=_DRAFT_PREFIX, dir=folder) as scratch:
        yield Path(scratch, name)


@contextmanager
def _errors_naming(path: Path) -> Iterator[None]:
    """A full disk's error names no file, and a draft's name means nothing to the user."""
    try:
        yield
    except OSError as error:
        if error.errno and (error.filename is None or _DRAFT_PREFIX in str(error.filename)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise


def user_path(typed: str | Path) -> Path:
    """With `~` and `~name` expanded, which a shell leaves alone after `=`, `:` or `@`."""
    if os.path.lexists(typed):
        return Path(typed)
    try:
        return Path(typed).expanduser()
    except RuntimeError:
        start = Path(typed).parts[0]
        raise InputError(f"{typed}: there is no home folder {start}; your own is ~/") from None
