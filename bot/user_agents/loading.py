"""A user's own agent: `py:FILE:CLASS`."""

import inspect
import traceback
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from bot.docstrings import parameter_docs
from bot.factory import ConfigurableFactory
from bot.presets.files import OWN_KEYS, PYTHON_PREFIX, split_python_agent
from bot.user_agents import neighbours
from bot.user_agents.arguments import as_lists, defaults_of, shaped_like, typed_like
from bot.user_agents.namespace import MAIN, Namespace
from bot.user_agents.neighbours import Source
from engine import game
from engine.agent import Agent
from engine.errors import InputError


@dataclass(frozen=True, kw_only=True)
class UserAgentFactory(ConfigurableFactory):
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

    @property
    def heading(self) -> dict[str, str]:
        return {"extends": f"{PYTHON_PREFIX}{self.path}:{self.class_name}"}

    @property
    def document(self) -> dict[str, Any]:
        if taken := OWN_KEYS & self.arguments.keys():
            raise InputError(f"a preset cannot hold an argument called {min(taken)!r}; rename it")
        return dict(as_lists(self._all_arguments()))

    def with_document(self, document: dict[str, Any]) -> Self:
        return replace(self, arguments=typed_like(self._all_arguments(), document))

    def meaning(self, path: Sequence[str]) -> str:
        return parameter_docs(self.agent_class()).get(".".join(path), "")

    def build(self, seed: int) -> Agent:
        agent_class = self.agent_class()
        takes_seed = "seed" in inspect.signature(agent_class).parameters
        # What one game does to a list must not reach the next.
        return agent_class(**({"seed": seed} if takes_seed else {}) | deepcopy(self.arguments))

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
            missing = " and ".join(f"{name}()" for name in sorted(found.__abstractmethods__))
            raise InputError(f"{self.path}: {self.class_name} must define {missing}")
        return found

    def _all_arguments(self) -> dict[str, Any]:
        return defaults_of(self.agent_class()) | self.arguments


def load_user_agent(spec: str, arguments: dict[str, Any]) -> UserAgentFactory:
    """The arguments go to the class's constructor."""
    file, class_name = split_python_agent(spec)
    path = file.resolve()
    try:
        namespace = Namespace({MAIN: Source.read(path)})
    except OSError as error:
        raise InputError(f"cannot read the agent's file {file}: {error.strerror}") from error
    try:
        _run(namespace)
    finally:  # A clash of names is the better explanation of an import that failed.
        namespace.sources |= neighbours.gather(namespace.sources, namespace.folders())
        neighbours.refuse_clashes(namespace.sources.values(), namespace.folders())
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
    return replace(factory, arguments=shaped_like(defaults_of(factory.agent_class()), arguments))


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
