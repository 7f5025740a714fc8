"""Gives each `py:` player its own copy of its file and of that file's neighbours.

A player's modules live in a package with a name of its own, and their `import` statements lead
there. Code that asks for a neighbour by name in another way, as `importlib.import_module`,
`pickle.load` and Numba's cache do, gets an alias that stands for the calling player's module.
"""

import builtins
import inspect
import secrets
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from bot.user_agents import neighbours
from bot.user_agents.neighbours import Source

PREFIX = "own_agent_"
MAIN = "__agent__"
"""The module of the player's own file."""

_FIRST_PATH = tuple(sys.path)
_namespaces: dict[str, "Namespace"] = {}


class Namespace:
    """It carries its sources, so a pickled one runs the same code wherever the files are gone."""

    def __init__(self, sources: Mapping[str, Source], package: str | None = None) -> None:
        self.package = package or PREFIX + secrets.token_hex(8)
        self.sources = dict(sources)
        self.folder = sources[MAIN].path.parent
        self.builtins = vars(builtins) | {"__import__": self._import}
        self._folders = {str(self.folder): None}
        self._path_before_import: list[str] | None = None
        self._owned: dict[tuple[str, ...], bool] = {}
        _namespaces[self.package] = self
        sys.modules[self.package] = module_from_spec(
            ModuleSpec(self.package, None, is_package=True)
        )
        if _FINDER not in sys.meta_path:
            sys.meta_path.insert(0, _FINDER)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self.sources, self.package)

    def load(self, name: str = MAIN) -> ModuleType:
        return import_module(f"{self.package}.{name}" if name else self.package)

    def folders(self) -> list[str]:
        """Where neighbours are: beside the file, and where its code has pointed `sys.path`."""
        if self._path_before_import is not None:
            self._folders |= dict.fromkeys(_own_folders(sys.path, self._path_before_import))
        later = _own_folders(sys.path, _FIRST_PATH)
        inside = (each for each in later if Path(each).is_relative_to(self.folder))
        return list(self._folders | dict.fromkeys(sorted(inside, key=len)))

    @contextmanager
    def importing(self) -> Iterator[None]:
        """What is added to `sys.path` meanwhile is this player's, wherever it lies."""
        self._path_before_import = list(sys.path)
        try:
            yield
        finally:
            # Left there, they would be taken for installed packages by the next player.
            own, before = self.folders(), self._path_before_import
            sys.path[:] = [p for p in sys.path if p in before or str(Path(p).resolve()) not in own]
            self._owned.clear()
            self._path_before_import = None

    def owns(self, name: str) -> bool:
        top = name.partition(".")[0]
        if (key := (top, *sys.path)) not in self._owned:
            self._owned[key] = self._carries(top) or bool(neighbours.find(top, self.folders()))
        return self._owned[key]

    def find_spec(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        full_name = f"{self.package}.{name}"
        source = self.sources.get(name)
        if source is None:
            spec = PathFinder.find_spec(full_name, path if "." in name else self.folders())
            if spec is None and self._carries(name):
                return ModuleSpec(full_name, None, is_package=True)
            if spec is None or spec.origin is None:
                return spec
            source = self.sources[name] = Source.read(Path(spec.origin))
        is_text = name == MAIN or source.path.suffix == ".py"
        loader = _OwnLoader(full_name, source, self) if is_text else None
        return spec_from_file_location(full_name, source.path, loader=loader)

    def _carries(self, name: str) -> bool:
        return any(f"{each}.".startswith(f"{name}.") for each in list(self.sources))

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        top = name.partition(".")[0]
        if level == 0 and self.owns(top):
            try:
                module = builtins.__import__(f"{self.package}.{name}", fromlist=fromlist)
            except ModuleNotFoundError as error:
                missing = (error.name or "").removeprefix(f"{self.package}.")
                if missing == error.name:
                    raise
                raise ModuleNotFoundError(f"No module named {missing!r}", name=missing) from None
            if isinstance(fromlist, list) and not fromlist:
                import_module(name)  # So C code asks, and then it looks in `sys.modules`.
            return module if fromlist else sys.modules[f"{self.package}.{top}"]
        if level == 0 and type(sys.modules.get(top)) is _Alias and not top.startswith(PREFIX):
            raise ModuleNotFoundError(f"No module named {top!r}", name=top)
        return builtins.__import__(name, globals, locals, fromlist, level)


def calling_modules() -> Iterator[str]:
    """The names of the modules on this thread's stack, innermost first."""
    frame = inspect.currentframe()
    while frame:
        yield str(frame.f_globals.get("__name__"))
        frame = frame.f_back


def _own_folders(path: Sequence[str], earlier_path: Sequence[str]) -> list[str]:
    added = (Path(entry).resolve() for entry in Counter(path) - Counter(earlier_path))
    return [str(folder) for folder in added if not neighbours.is_installed(folder)]


def _restored(sources: Mapping[str, Source], package: str) -> Namespace:
    return _namespaces.get(package) or Namespace(sources, package)


def _callers_module(name: str) -> ModuleType | None:
    """The calling player's module of that name, or of that name in an earlier run's package."""
    packages = (module.partition(".")[0] for module in calling_modules())
    caller = next(filter(None, map(_namespaces.get, packages)), None)
    if name.startswith(PREFIX):
        name = name.partition(".")[2]
    return caller.load(name) if caller and (name in ("", MAIN) or caller.owns(name)) else None


class _OwnLoader(SourceFileLoader):
    def __init__(self, name: str, source: Source, namespace: Namespace) -> None:
        super().__init__(name, str(source.path))
        self._content, self._namespace = source.content, namespace

    def get_code(self, fullname: str | None) -> CodeType:
        return self.source_to_code(self._content, self.path)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._namespace.builtins
        super().exec_module(module)


class _Alias(ModuleType):
    def __getattribute__(self, attribute: str) -> Any:
        with suppress(ImportError):
            if module := _callers_module(super().__getattribute__("__name__")):
                return getattr(module, attribute)
        return super().__getattribute__(attribute)

    def __setattr__(self, attribute: str, value: object) -> None:
        if type(value) is not _Alias:
            setattr(_callers_module(super().__getattribute__("__name__")), attribute, value)


class _Finder(MetaPathFinder, Loader):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, name = fullname.partition(".")
        if package in _namespaces:
            return _namespaces[package].find_spec(name, path)
        return ModuleSpec(fullname, self) if _callers_module(fullname) else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = _Alias(module.__name__)


_FINDER = _Finder()
