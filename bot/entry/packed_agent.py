"""The agent as it is stored in the jar, with the files and distributions that it imports."""

import io
import os
import sys
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import cast

import orjson
import structlog
import tomlkit
from tomlkit.items import Item

from bot.agents import AgentFactory, load_agent
from bot.entry.distribution import PACKAGES, files_under, fingerprint, zipped
from bot.java.entries import MANIFEST
from bot.presets.files import PYTHON_PREFIX, find_preset, read_preset
from bot.user_agents import loading, neighbours
from bot.user_agents.namespace import Namespace
from engine.errors import InputError

FORMAT_VERSION = 1

_FILES = "META-INF/microrts-bot/agent.zip"
"""An archive of its own, since microRTS tries to load whatever in a jar is called *.class."""
_PRESET = "agent.toml"

log = structlog.get_logger()


@dataclass(frozen=True, kw_only=True)
class PackedAgent:
    agent: str
    """An AGENT, as it is typed in a folder that holds `files`."""
    overrides: Sequence[str]
    files: dict[str, bytes]
    requirements: Sequence[str] = ()
    """What the agent imports from other distributions."""

    @property
    def is_users_code(self) -> bool:
        return self.agent.startswith(PYTHON_PREFIX)

    def members(self) -> dict[str, bytes]:
        manifest = {
            "version": FORMAT_VERSION,
            "agent": self.agent,
            "overrides": self.overrides,
            "program": fingerprint(),
        }
        return {MANIFEST: orjson.dumps(manifest), _FILES: zipped(self.files)}


def pack(spec: str, overrides: Sequence[str], includes: Sequence[Path]) -> PackedAgent:
    factory = load_agent(spec, overrides)
    if isinstance(factory, loading.UserAgentFactory):
        included = _included(includes, factory.path.parent)
        files, requirements = _with_imports(factory.namespace, included)
        agent = f"{PYTHON_PREFIX}{factory.path.name}:{factory.class_name}"
        # They include those of a preset that extends the class.
        arguments = tomlkit.inline_table()
        arguments.update(factory.arguments)
        overrides = [f"{key}={cast(Item, arguments.item(key)).as_string()}" for key in arguments]
        return PackedAgent(agent=agent, overrides=overrides, files=files, requirements=requirements)
    if includes:
        raise InputError("--include is for py:FILE:CLASS agents; a preset reads no other files")
    preset = tomlkit.dumps(read_preset(find_preset(spec)))
    return PackedAgent(agent=_PRESET, overrides=overrides, files={_PRESET: preset.encode()})


def unpack(jar: Path) -> AgentFactory:
    """Load a jar's agent. Its files go into the working folder."""
    try:
        with zipfile.ZipFile(jar) as archive:
            manifest = orjson.loads(archive.read(MANIFEST))
            if manifest["version"] != FORMAT_VERSION:
                raise InputError(
                    f"{jar}: entry format {manifest['version']!r} is unknown to this release, "
                    f"which reads {FORMAT_VERSION}; install the wheel that came with the jar"
                )
            zipfile.ZipFile(io.BytesIO(archive.read(_FILES))).extractall()
    except (zipfile.BadZipFile, KeyError, orjson.JSONDecodeError):
        raise InputError(f"{jar} is not a jar as `microrts-bot package` writes it") from None
    if manifest["program"] != fingerprint():
        log.warning(
            "this microrts-bot is not the build that the jar was packed with, and may play "
            "differently. Install the jar's own wheel, with pip's --force-reinstall"
        )
    return load_agent(manifest["agent"], manifest["overrides"])


def _included(paths: Sequence[Path], folder: Path) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for path in paths:
        # The last part is not resolved: a link beside the agent may lead anywhere.
        place = Path(os.path.normpath(path.parent.resolve() / path.name))
        if not place.is_relative_to(folder):
            raise InputError(f"--include {path} is outside the agent's folder, {folder}")
        files |= files_under(place, folder)
    return files


def _with_imports(agent: Namespace, files: dict[str, bytes]) -> tuple[dict[str, bytes], list[str]]:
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
