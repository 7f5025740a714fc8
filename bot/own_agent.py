"""A user's own agent: `py:FILE:CLASS`."""

import hashlib
import inspect
import sys
import traceback
import types
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from bot.paths import user_path
from bot.recipe import Recipe
from engine import game
from engine.agent import Agent
from engine.errors import InputError

PREFIX = "py:"


@dataclass(frozen=True, kw_only=True)
class OwnRecipe(Recipe):
    """Carries the file's source, so that it also plays on a worker that lacks the file."""

    path: Path
    source: bytes
    class_name: str
    arguments: dict[str, Any]

    @property
    def settings(self) -> dict[str, Any]:
        digest = hashlib.sha256(self.source).hexdigest()
        return {
            "kind": "python",
            "class": self.class_name,
            "sha256": digest,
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
        found = getattr(_run(self.source, self.path), self.class_name, None)
        if not (isinstance(found, type) and issubclass(found, Agent)):
            raise InputError(
                f"{self.path} has no class {self.class_name} derived from engine.agent.Agent"
            )
        if inspect.isabstract(found):
            raise InputError(f"{self.path}: {self.class_name} must define act()")
        return found


def load_own_agent(spec: str, arguments: dict[str, Any]) -> OwnRecipe:
    """The arguments go to the class's constructor."""
    file, _, class_name = spec.removeprefix(PREFIX).rpartition(":")
    if not (file and class_name):
        raise InputError(f"{spec!r} is not of the form py:FILE:CLASS")
    path = user_path(file).resolve()
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the agent's file {file}: {error.strerror}") from error
    recipe = OwnRecipe(
        name=spec,
        description=f"{class_name} from {path.name}",
        path=path,
        source=source,
        class_name=class_name,
        arguments=arguments,
    )
    signature = inspect.signature(recipe.agent_class())
    try:
        signature.bind(**({"seed": 0} if "seed" in signature.parameters else {}) | arguments)
    except TypeError as error:
        raise InputError(f"{class_name} cannot be made with these settings: {error}") from error
    return recipe


@cache
def _run(source: bytes, path: Path) -> types.ModuleType:
    module = types.ModuleType(f"own_agent_{hashlib.sha256(source).hexdigest()[:16]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    # Last on the path: the file may import its neighbours, but they cannot shadow our packages.
    sys.path.append(str(path.parent))
    try:
        exec(compile(source, path, "exec"), vars(module))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        place = "".join(f", line {each.lineno}" for each in frames[1:2])
        raise InputError(f"{path}{place}: {type(error).__name__}: {error}") from error
    return module
