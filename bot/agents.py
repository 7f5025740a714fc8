"""From what a user types to an `AgentFactory`."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Self

import structlog
from pydantic import ValidationError

from bot.docstrings import attribute_docs
from bot.factory import AgentFactory, ConfigurableFactory
from bot.htn.agent import HtnSettings
from bot.htn.guided import GuidedHtnSettings
from bot.presets.files import (
    PYTHON_PREFIX,
    find_preset,
    preset_names,
    read_preset,
    with_current_keys,
    with_overrides,
)
from bot.scripts.agent import ScriptSettings, play_scripts
from bot.scripts.catalog import Script
from bot.search.agent import SearchSettings
from bot.settings import AgentSettings, Settings
from bot.strategy.agent import StrategyAgentSettings
from bot.user_agents import loading
from engine import game
from engine.agent import Agent
from engine.budget import Deadline
from engine.compiler.cache import prune_kernels
from engine.errors import InputError
from engine.maps import DEFAULT_MAP, own_map
from engine.outcome import Result
from engine.state import State
from engine.table import builtin_table

__all__ = ["AgentFactory", "fallback_factory", "load_agent", "play_compiled", "preset_names"]

KINDS: dict[str, type[AgentSettings]] = {
    "script": ScriptSettings,
    "search": SearchSettings,
    "strategy": StrategyAgentSettings,
    "htn": HtnSettings,
    "guided-htn": GuidedHtnSettings,
}
_SECONDS_BEFORE_NOTICE = 2.0
_log = structlog.get_logger()
_warm_kinds: set[str] = set()


@dataclass(frozen=True, kw_only=True)
class PresetFactory(ConfigurableFactory):
    kind: str
    values: AgentSettings

    @property
    def settings(self) -> dict[str, Any]:
        return self.heading | self.document

    @property
    def heading(self) -> dict[str, str]:
        return {"kind": self.kind}

    @property
    def document(self) -> dict[str, Any]:
        return self.values.model_dump(mode="json")

    def with_document(self, document: dict[str, Any]) -> Self:
        try:
            return replace(self, values=self.values.model_validate(document))
        except ValidationError as error:
            raise InputError(self.values.explain(error)) from error

    def meaning(self, path: Sequence[str]) -> str:
        table: object = self.values
        for key in path[:-1]:
            table = getattr(table, key, None)
        owners = (each for each in type(table).__mro__ if issubclass(each, Settings))
        docs = (attribute_docs(each).get(path[-1]) for each in owners)
        value = getattr(table, path[-1], None)
        of_table = type(value).__doc__ if isinstance(value, Settings) else None
        choices = f" One of {', '.join(type(value))}." if isinstance(value, StrEnum) else ""
        return (next(filter(None, docs), of_table) or "") + choices

    def build(self, seed: int) -> Agent:
        return self.values.build(seed)

    def warm_up(self) -> None:
        warm_up(self.kind, self.values)


def load_agent(spec: str, overrides: Iterable[str] = ()) -> ConfigurableFactory:
    """A preset's name, a TOML file or py:FILE:CLASS, changed by KEY=VALUE texts, and checked."""
    if spec.startswith(PYTHON_PREFIX):
        return loading.load_user_agent(spec, with_overrides({}, overrides))
    document = read_preset(find_preset(spec))
    if parent := document.pop("extends", None):
        description = document.pop("description", None)
        own = loading.load_user_agent(parent, with_overrides(document, overrides))
        return replace(own, name=spec, description=str(description or own.description))
    document = with_current_keys(with_overrides(document, overrides))
    kind, description = str(document.pop("kind", "")), str(document.pop("description", ""))
    if kind not in KINDS:
        raise InputError(
            f"agent {spec}: give `extends` a preset's name, or `kind` one of {', '.join(KINDS)}"
        )
    try:
        values = KINDS[kind].model_validate(document)
    except ValidationError as error:
        raise InputError(f"agent {spec}: {KINDS[kind].explain(error)}") from error
    return PresetFactory(name=spec, description=description, kind=kind, values=values)


def fallback_factory() -> AgentFactory:
    """The script whose orders go out when an agent throws or overruns."""
    return load_agent("light-rush")


def play_compiled(
    factories: Sequence[AgentFactory], start: State, frame_limit: int, seed: int
) -> Result | None:
    """The whole game inside one kernel if both play by rule alone, and otherwise `None`."""
    first, second = (_rule_of(factory) for factory in factories)
    if first is None or second is None:
        return None
    return play_scripts((first, second), start, frame_limit, seed)


def _rule_of(factory: AgentFactory) -> Script | None:
    if isinstance(factory, PresetFactory) and isinstance(factory.values, ScriptSettings):
        return None if factory.values.script == Script.RANDOM else factory.values.script
    return None


def warm_up(kind: str, settings: AgentSettings) -> None:
    """All agents of one kind share their kernels."""
    if kind in _warm_kinds:
        return
    with compiling(kind):
        game.warm_up()
        settings.call_all_kernels(own_map(DEFAULT_MAP, builtin_table()), Deadline(iterations=2))
    if not _warm_kinds:
        prune_kernels()
    _warm_kinds.add(kind)


@contextmanager
def compiling(kernels: str) -> Iterator[None]:
    """Tells the user why the block is slow, if it is."""
    message = "compiling, which takes up to a minute and is cached for later starts"
    notice = threading.Timer(_SECONDS_BEFORE_NOTICE, _log.info, [message], {"kernels": kernels})
    notice.start()
    try:
        yield
    finally:
        notice.cancel()
