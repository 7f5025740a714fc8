"""What a jar brings with it: the libraries on its manifest's `Class-Path`, and their hashes."""

import hashlib
import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from urllib.parse import urljoin, urlsplit
from urllib.request import url2pathname

from engine.errors import InputError

_MANIFEST = "META-INF/MANIFEST.MF"


def with_libraries(entries: Iterable[Path]) -> list[Path]:
    """The jars and folders that Java searches for this class path, in its order.

    Libraries that are missing are listed too. Java passes over them.
    """
    found: list[Path] = []

    def add(entry: Path) -> None:
        if entry not in found:
            found.append(entry)
            for library in _listed_in(entry) if entry.is_file() else ():
                add(library)

    for entry in entries:
        add(Path(os.path.normpath(entry.absolute())))
    return found


def _listed_in(jar: Path) -> Iterator[Path]:
    try:
        with zipfile.ZipFile(jar) as archive:
            names = [name for name in archive.namelist() if name.upper() == _MANIFEST]
            manifest = archive.read(names[0]) if names else b""
    except (OSError, zipfile.BadZipFile) as error:
        raise InputError(f"cannot read the jar {jar}: {error}") from error
    # A line that starts with a space continues the last one, even in the middle of a character.
    unfolded = b"\n".join(manifest.splitlines()).replace(b"\n ", b"").decode(errors="replace")
    main_section = unfolded.partition("\n\n")[0]
    for value in re.findall("^Class-Path: (.*)", main_section, re.MULTILINE | re.IGNORECASE):
        for reference in value.split():
            url = urlsplit(urljoin(jar.as_uri(), reference))
            if url.scheme == "file":
                yield Path(url2pathname(url.path))


def code_files(entry: Path) -> Iterator[Path]:
    """A jar itself, or the classes in a folder. `Class-Path: .` may name a folder of anything."""
    if entry.is_file():
        yield entry
    for folder, subfolders, names in os.walk(entry):
        subfolders[:] = sorted(filter(str.isidentifier, subfolders))  # Only these are packages.
        yield from (Path(folder, name) for name in sorted(names) if name.endswith(".class"))


def file_hashes(files: Iterable[Path], base: Path) -> dict[str, str]:
    """SHA-256 by name, relative to `base`. A file is read again only once it has changed."""
    return {_name_from(base, file): _sha256(file, _stamp(file)) for file in files}


def _name_from(base: Path, file: Path) -> str:
    return Path(os.path.relpath(file, base) if file.drive == base.drive else file).as_posix()


def _stamp(file: Path) -> tuple[int, ...]:
    status = file.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


@cache
def _sha256(file: Path, stamp: tuple[int, ...]) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()
