"""Atomic writes, cached folders, a resumable log, and paths as users type them."""

import codecs
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson
from filelock import FileLock, Timeout

from engine.compiler.cache import cache_folder
from engine.errors import InputError, SetupError, UserError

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
            _flush_to_disk(draft)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Yields a folder to fill. It becomes `path`, which is new or empty, if the block succeeds."""
    target = Path(os.path.realpath(path))
    # A folder that exists is kept: it may be a mount point, or a shell's working folder.
    is_kept = target.is_dir()
    with _errors_naming(path), _draft(target if is_kept else target.parent, target.name) as draft:
        draft.mkdir()
        yield draft
        for member in draft.rglob("*"):
            _flush_to_disk(member)
        if is_kept:
            for member in list(draft.iterdir()):
                member.rename(target / member.name)
        else:
            draft.rename(target)


def cached_folder(name: str, fill: Callable[[Path], object]) -> Path:
    """A folder in the user's cache. It is filled once, however many processes ask at a time."""
    folder = cache_folder().absolute() / name
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            for left_by_a_kill in folder.parent.glob(f"{_draft_prefix(folder.name)}*"):
                shutil.rmtree(left_by_a_kill, ignore_errors=True)
            if not folder.is_dir():
                with whole_folder(folder) as draft:
                    fill(draft)
    except OSError as error:
        raise SetupError(
            f"cannot write {folder}: {error.strerror}; set MICRORTS_BOT_CACHE to a writable folder"
        ) from error
    return folder


class JsonLog:
    """A resumable JSON-lines file: a header, then entries. Reading it changes nothing.

    A last entry that a kill or a full disk cut short is left out, and the next write replaces it.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        content = path.read_bytes() if path.exists() else b""
        if last_start := content.rfind(b"\n") + 1:
            try:
                orjson.loads(content[last_start:])
            except orjson.JSONDecodeError:
                content = content[:last_start]
        self._size = len(content)
        self._missing_newline = b"" if content.endswith(b"\n") else b"\n"
        lines = enumerate(content.removeprefix(codecs.BOM_UTF8).splitlines(), start=1)
        self.entries = {number: line for number, line in lines if line.strip()}
        """As they were found, by line number."""
        self.header = self.entries.pop(min(self.entries, default=0), b"")

    def restart(self, header: object) -> None:
        line = orjson.dumps(header, option=orjson.OPT_APPEND_NEWLINE)
        write_whole(self.path, line)
        self._size, self._missing_newline = len(line), b""

    def append(self, *entries: object) -> None:
        """They are with the operating system when this returns."""
        lines = (orjson.dumps(entry, option=orjson.OPT_APPEND_NEWLINE) for entry in entries)
        text = b"".join([self._missing_newline, *lines])
        with _errors_naming(self.path), self.path.open("ab") as file:
            file.truncate(self._size)
            file.write(text)
        self._size, self._missing_newline = self._size + len(text), b""


@contextmanager
def open_log(path: Path) -> Iterator[JsonLog]:
    """For writing: no other process can open a log in its folder meanwhile."""
    if path.parent.is_file():
        raise InputError(f"{path.parent} is a file; the results need a folder")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path.with_name(".lock")).acquire(blocking=False)
    except Timeout as error:
        raise UserError(f"another run is using {path.parent}") from error
    with lock:
        log = JsonLog(path)
        yield log
        log.append()  # Mends the last line, even if nothing was added.
        _flush_to_disk(path)


def is_vacant(folder: Path) -> bool:
    """Whether it is missing or empty, apart from the draft that a killed write leaves."""
    members = folder.iterdir() if folder.exists() else ()
    return all(member.name.startswith(_DRAFT_PREFIX) for member in members)


@contextmanager
def _draft(folder: Path, name: str) -> Iterator[Path]:
    """On the target's own file system, where a rename is atomic."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=_draft_prefix(name), dir=folder) as scratch:
        yield Path(scratch, name)


def _draft_prefix(name: str) -> str:
    return f"{_DRAFT_PREFIX}{name[:48]}-"  # Cut, to stay within the limit on a name's length.


def _flush_to_disk(path: Path) -> None:
    """Else a power cut, or a network disk that reports late, leaves an empty file."""
    if path.is_file() and not path.is_symlink() and os.access(path, os.W_OK):
        with path.open("ab") as file:
            os.fsync(file.fileno())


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
