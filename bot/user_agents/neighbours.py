"""The modules beside a user's script, found as Python would find them but without running them."""

import ast
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, all_suffixes
from pathlib import Path
from typing import NamedTuple

_RESERVED = {"engine", "protocol", "bot", "__main__", *sys.stdlib_module_names}
_IMPORT_CALLS = ("import_module", "__import__")


class Source(NamedTuple):
    path: Path
    content: bytes

    @classmethod
    def read(cls, path: Path) -> "Source":
        return cls(path, path.read_bytes())


def is_installed(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def find(module: str, folders: Sequence[str]) -> Path | None:
    """The file or folder of a top-level module, unless it would hide one that is installed."""
    own = None if module in _RESERVED else PathFinder.find_spec(module, folders)
    if own is None:
        return None
    other = PathFinder.find_spec(module)
    # A folder without __init__.py gives way to any real module, as in Python.
    if other and other.origin and (is_installed(Path(other.origin)) or not own.origin):
        return None
    return _place_of(own)


def gather(known: Mapping[str, Source], folders: Sequence[str]) -> dict[str, Source]:
    """`known`, by module name, and the neighbours that any of them imports. Packages are whole."""
    sources, waiting = dict(known), list(known)
    seen: set[str] = set()
    while waiting:
        importer = waiting.pop()
        path, content = sources[importer]
        depth = importer.count(".") + (path.stem == "__init__")
        modules: set[str] = set()
        with suppress(SyntaxError, ValueError):  # Whoever imports the file hears of it.
            modules = set(imported_by("/".join(path.parts[-depth - 1 :]), content))
        for module in sorted(modules - seen):
            seen.add(module)
            for name, file in _files_of(find(module, folders)):
                if name not in sources:
                    sources[name] = Source.read(file)
                    waiting.append(name)
    return sources


def digests(sources: Iterable[Source], folder: Path) -> dict[str, str]:
    """By each file's path from the folder."""
    return {
        Path(os.path.relpath(path, folder)).as_posix(): hashlib.sha256(content).hexdigest()
        for path, content in sorted(sources)
    }


def imported_by(file: str, content: bytes) -> Iterator[str]:
    """The top-level names, also of imports inside functions and of `import_module("name")`.

    `file` is the path from the folder of the top-level modules.
    """
    depth = file.count("/")
    for node in ast.walk(ast.parse(content)) if file.endswith(".py") else ():
        names: Iterable[str] = ()
        match node:
            case ast.Import(names=aliases):
                names = (alias.name for alias in aliases)
            case ast.ImportFrom(module=str(module), level=level) if level in (0, depth + 1):
                names = [module]
            case ast.ImportFrom(names=aliases, level=level) if level == depth + 1:
                names = (alias.name for alias in aliases)
            case ast.Call(
                func=ast.Name(id=called) | ast.Attribute(attr=called),
                args=[ast.Constant(value=str(module)), *_],
            ) if called in _IMPORT_CALLS:
                names = [module]
        yield from filter(None, (name.partition(".")[0] for name in names))


def _place_of(spec: ModuleSpec) -> Path:
    return Path(next(iter(spec.submodule_search_locations or ()), spec.origin or ""))


def _files_of(place: Path | None) -> Iterator[tuple[str, Path]]:
    """Each module of a package, or a lone one, with its full name."""
    if place is None:
        return
    suffixes = tuple(suffix for suffix in all_suffixes() if suffix != ".pyc")
    for file in sorted(place.rglob("*")) if place.is_dir() else [place]:
        parts = (*file.parent.relative_to(place.parent).parts, file.name.partition(".")[0])
        if file.name.endswith(suffixes) and all(map(str.isidentifier, parts)) and file.is_file():
            yield ".".join(parts).removesuffix(".__init__"), file
