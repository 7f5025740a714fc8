"""What a user's own agent imports: its neighbours, and distributions that are installed."""

import sys
from importlib import metadata
from importlib.util import find_spec

from bot.entry.distribution import PACKAGES, files_under
from bot.user_agents import neighbours
from bot.user_agents.namespace import Namespace
from engine.errors import InputError


def gather(agent: Namespace, files: dict[str, bytes]) -> tuple[dict[str, bytes], list[str]]:
    """`files` with the agent and the neighbours that these import; and pip's requirements."""
    folder = agent.folder
    for source in agent.sources.values():
        if source.path.is_relative_to(folder):
            files = files | files_under(source.path, folder)
    waiting, seen, foreign = list(files), {*PACKAGES, *sys.stdlib_module_names}, set()
    while waiting:
        name = waiting.pop()
        for module in _imported(name, files[name]) - seen:
            seen.add(module)
            neighbour = neighbours.find(module, agent.folders())
            if neighbour is None:
                foreign.add(module)
            elif neighbour.is_relative_to(folder):
                found = files_under(neighbour, folder)
                files |= found
                waiting += found
            else:
                raise _unpublished(module)
    return files, _requirements(foreign)


def _requirements(modules: set[str]) -> list[str]:
    """A module that cannot be found here is taken to be optional."""
    owners = metadata.packages_distributions() if modules else {}
    found = sorted(module for module in modules if find_spec(module))
    for module in found:
        distributions = map(metadata.distribution, owners.get(module, ()))
        # Under a private distribution's name, an index has nothing, or a stranger's code.
        if module not in owners or any(each.read_text("direct_url.json") for each in distributions):
            raise _unpublished(module)
    names = {name for module in found for name in owners[module]}
    # An index does not serve local versions, such as 2.5.1+cpu.
    return sorted(f"{name}=={metadata.version(name).partition('+')[0]}" for name in names)


def _unpublished(module: str) -> InputError:
    return InputError(
        f"the agent imports {module}, which did not come from a package index, so the "
        "organiser cannot install it; put it in the agent's folder"
    )


def _imported(name: str, content: bytes) -> set[str]:
    try:
        return set(neighbours.imported_by(name, content))
    except SyntaxError as error:
        raise InputError(f"{name}, line {error.lineno}: {error.msg}") from None
