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

from engine.errors import InputError

_PACKAGES = ("engine", "protocol", "bot")
_ROOT = Path(__file__).resolve().parents[2]
_RESERVED = {*_PACKAGES, "__main__", *sys.stdlib_module_names}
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
    return filter(
        None, (name.partition(".")[0] for name in _imports(file, content, file.count("/")))
    )


def refuse_clashes(sources: Iterable[Source], folders: Sequence[str]) -> None:
    """A neighbour may have the name of one of our packages, unless an import is meant for it."""
    places = [folder for folder in folders if not _holds_this_project(Path(folder))]
    specs = (PathFinder.find_spec(name, places) for name in _PACKAGES)
    beside = {spec.name: _place_of(spec) for spec in specs if spec}
    # The agent may lie inside such a package, or merely in a folder of that name.
    above = (Path(folders[0]), *Path(folders[0]).parents)
    around = {each.name: each for each in above if each.name in _PACKAGES}
    for path, content in sources if beside or around else ():
        names: list[str] = []
        with suppress(SyntaxError, ValueError):
            names = list(_imports(path.name, content, depth=None))
        for name in names:
            top, part, *_ = f"{name}.".split(".")
            own = beside.get(top) or around.get(top)
            if own is None:
                continue
            is_ours, is_theirs = _has_module(_ROOT / top, part), _has_module(own, part)
            if (is_theirs or not is_ours) if top in beside else (is_theirs and not is_ours):
                raise InputError(
                    f"{path} imports {name}, but `{top}` is both {own} and a package of "
                    "microrts-bot; give yours another name"
                )


def _holds_this_project(folder: Path) -> bool:
    return all((folder / name / "py.typed").is_file() for name in _PACKAGES)


def _has_module(package: Path, name: str) -> bool:
    return name.isidentifier() and PathFinder.find_spec(name, [str(package)]) is not None


def _imports(file: str, content: bytes, depth: int | None) -> Iterator[str]:
    """Dotted names. Of relative imports, those that lead to the top from a file at this depth."""
    levels = (0,) if depth is None else (0, depth + 1)
    for node in ast.walk(ast.parse(content)) if file.endswith(".py") else ():
        names: Iterable[str] = ()
        match node:
            case ast.Import(names=aliases):
                names = (alias.name for alias in aliases)
            case ast.ImportFrom(module=parent, names=aliases, level=level) if level in levels:
                names = (f"{parent}.{alias.name}" if parent else alias.name for alias in aliases)
            case ast.Call(
                func=ast.Name(id=called) | ast.Attribute(attr=called),
                args=[ast.Constant(value=str(module)), *_],
            ) if called in _IMPORT_CALLS:
                names = [module]
        yield from names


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
