"""What a user's own agent imports: its neighbours, and distributions that are installed."""

import ast
import sys
from collections.abc import Iterator
from importlib import metadata
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from bot.entry.distribution import PACKAGES, files_under
from engine.errors import InputError


def gather(agent: Path, files: dict[str, bytes]) -> tuple[dict[str, bytes], list[str]]:
    """`files` with the agent and the neighbours that any of them imports; and pip's requirements.

    The agent must have been loaded, which puts its folder on the path.
    """
    folder = agent.parent
    files = files | files_under(agent, folder)
    waiting, seen, foreign = list(files), {*PACKAGES, *sys.stdlib_module_names}, set()
    while waiting:
        name = waiting.pop()
        for module in set(_imported(name, files[name])) - seen:
            seen.add(module)
            if neighbour := _neighbour(module, folder):
                found = files_under(neighbour, folder)
                files |= found
                waiting += found
            else:
                foreign.add(module)
    return files, _requirements(foreign)


def _requirements(modules: set[str]) -> list[str]:
    """A module that cannot be found here is taken to be optional."""
    owners = metadata.packages_distributions() if modules else {}
    found = sorted(module for module in modules if find_spec(module))
    for module in found:
        distributions = map(metadata.distribution, owners.get(module, ()))
        # Under a private distribution's name, an index has nothing, or a stranger's code.
        if module not in owners or any(each.read_text("direct_url.json") for each in distributions):
            raise InputError(
                f"the agent imports {module}, which did not come from a package index, so the "
                "organiser cannot install it; put it in the agent's folder"
            )
    names = {name for module in found for name in owners[module]}
    # An index does not serve local versions, such as 2.5.1+cpu.
    return sorted(f"{name}=={metadata.version(name).partition('+')[0]}" for name in names)


def _imported(name: str, content: bytes) -> Iterator[str]:
    """The top-level names, also of imports inside functions."""
    try:
        nodes = ast.walk(ast.parse(content)) if name.endswith(".py") else ()
    except SyntaxError as error:
        raise InputError(f"{name}, line {error.lineno}: {error.msg}") from None
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def _neighbour(module: str, folder: Path) -> Path | None:
    spec = PathFinder.find_spec(module)
    places = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
    return next((path for path in map(Path, places) if path.parent == folder), None)
