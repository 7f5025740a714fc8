"""The agent as it travels in the jar, with all that it needs of the user's files."""

import io
import os
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import orjson
import structlog
import tomlkit

from bot.agents import AgentFactory, load_agent
from bot.entry import imports
from bot.entry.distribution import files_under, fingerprint, zipped
from bot.presets.files import find_preset, read_preset
from bot.user_agents import loading
from engine.errors import InputError

FORMAT_VERSION = 1

_MANIFEST = "META-INF/microrts-bot/entry.json"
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
        return self.agent.startswith(loading.PREFIX)

    def members(self) -> dict[str, bytes]:
        manifest = {
            "version": FORMAT_VERSION,
            "agent": self.agent,
            "overrides": self.overrides,
            "program": fingerprint(),
        }
        return {_MANIFEST: orjson.dumps(manifest), _FILES: zipped(self.files)}


def pack(spec: str, overrides: Sequence[str], includes: Sequence[Path]) -> PackedAgent:
    factory = load_agent(spec, overrides)
    if isinstance(factory, loading.UserAgentFactory):
        included = _included(includes, factory.path.parent)
        files, requirements = imports.gather(factory.namespace, included)
        agent = f"{loading.PREFIX}{factory.path.name}:{factory.class_name}"
        return PackedAgent(agent=agent, overrides=overrides, files=files, requirements=requirements)
    if includes:
        raise InputError("--include is for py:FILE:CLASS agents; a preset reads no other files")
    preset = tomlkit.dumps(read_preset(find_preset(spec)))
    return PackedAgent(agent=_PRESET, overrides=overrides, files={_PRESET: preset.encode()})


def unpack(jar: Path) -> AgentFactory:
    """Load a jar's agent. Its files go into the working folder."""
    try:
        with zipfile.ZipFile(jar) as archive:
            manifest = orjson.loads(archive.read(_MANIFEST))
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
