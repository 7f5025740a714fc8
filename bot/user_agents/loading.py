"""A user's own agent: `py:FILE:CLASS`."""

import inspect
import traceback
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from bot.factory import AgentFactory
from bot.files import user_path
from bot.user_agents import neighbours
from bot.user_agents.namespace import MAIN, Namespace
from bot.user_agents.neighbours import Source
from engine import game
from engine.agent import Agent
from engine.errors import InputError

PREFIX = "py:"


@dataclass(frozen=True, kw_only=True)
class UserAgentFactory(AgentFactory):
    """Carries its source, so that it also plays on a worker that lacks the files."""

    namespace: Namespace
    digests: dict[str, str]
    """Of its file and the neighbours that it imports, by their paths from its folder."""
    class_name: str
    arguments: dict[str, Any]

    @property
    def path(self) -> Path:
        return self.namespace.sources[MAIN].path

    @property
    def settings(self) -> dict[str, Any]:
        return {
            "kind": "python",
            "class": self.class_name,
            "files": self.digests,
            "arguments": self.arguments,
        }

    def build(self, seed: int) -> Agent:
        agent_class = self.agent_class()
        takes_seed = "seed" in inspect.signature(agent_class).parameters
        return agent_class(**({"seed": seed} if takes_seed else {}) | self.arguments)

    def warm_up(self) -> None:
        game.warm_up()
        self.agent_class()

    def agent_class(self) -> type[Agent]:
        found = getattr(_run(self.namespace), self.class_name, None)
        if not (isinstance(found, type) and issubclass(found, Agent)):
            raise InputError(
                f"{self.path} has no class {self.class_name} derived from engine.agent.Agent"
            )
        if inspect.isabstract(found):
            raise InputError(f"{self.path}: {self.class_name} must define act()")
        return found


def load_user_agent(spec: str, arguments: dict[str, Any]) -> UserAgentFactory:
    """The arguments go to the class's constructor."""
    file, _, class_name = spec.removeprefix(PREFIX).rpartition(":")
    if not (file and class_name):
        raise InputError(f"{spec!r} is not of the form py:FILE:CLASS")
    path = user_path(file).resolve()
    try:
        namespace = Namespace({MAIN: Source.read(path)})
    except OSError as error:
        raise InputError(f"cannot read the agent's file {file}: {error.strerror}") from error
    _run(namespace)
    namespace.sources |= neighbours.gather(namespace.sources, namespace.folders())
    factory = UserAgentFactory(
        name=spec,
        description=f"{class_name} from {path.name}",
        namespace=namespace,
        digests=neighbours.digests(namespace.sources.values(), path.parent),
        class_name=class_name,
        arguments=arguments,
    )
    signature = inspect.signature(factory.agent_class())
    try:
        signature.bind(**({"seed": 0} if "seed" in signature.parameters else {}) | arguments)
    except TypeError as error:
        raise InputError(f"{class_name} cannot be made with these settings: {error}") from error
    return factory


def _run(namespace: Namespace) -> ModuleType:
    try:
        with namespace.importing():
            return namespace.load()
    except (Exception, SystemExit) as error:
        path = str(namespace.sources[MAIN].path)
        frames = traceback.extract_tb(error.__traceback__)
        place = next((f", line {each.lineno}" for each in frames if each.filename == path), "")
        cause = f"{type(error).__name__}: {error}"
        if isinstance(error, SystemExit):
            cause = (
                f"sys.exit({error.code!r}) was called while the file was imported; "
                'put what runs it as a script under `if __name__ == "__main__":`'
            )
        raise InputError(f"{path}{place}: {cause}") from error
