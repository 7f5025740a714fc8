"""From what a user types to a recipe for an agent."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from bot import own_agent
from bot.htn.agent import HtnSettings
from bot.htn.guided import GuidedHtnSettings
from bot.presets.files import find_preset, preset_names, read_preset, with_overrides
from bot.recipe import Recipe
from bot.scripts.agent import ScriptSettings, play_scripts
from bot.scripts.catalog import Script
from bot.search.agent import SearchSettings
from bot.settings import AgentSettings
from bot.strategy.agent import StrategyAgentSettings
from bot.warming import warm_up
from engine.agent import Agent
from engine.errors import InputError
from engine.outcome import Result
from engine.state import State

__all__ = ["Recipe", "fallback_recipe", "load_agent", "play_compiled", "preset_names"]

KINDS: dict[str, type[AgentSettings]] = {
    "script": ScriptSettings,
    "search": SearchSettings,
    "strategy": StrategyAgentSettings,
    "htn": HtnSettings,
    "guided-htn": GuidedHtnSettings,
}


@dataclass(frozen=True, kw_only=True)
class PresetRecipe(Recipe):
    kind: str
    values: AgentSettings

    @property
    def settings(self) -> dict[str, Any]:
        return {"kind": self.kind, **self.values.model_dump(mode="json")}

    def build(self, seed: int) -> Agent:
        return self.values.build(seed)

    def warm_up(self) -> None:
        warm_up(self.kind, self.values)


def load_agent(spec: str, overrides: Iterable[str] = ()) -> Recipe:
    """A preset's name, a TOML file or py:FILE:CLASS, changed by KEY=VALUE texts, and checked."""
    if spec.startswith(own_agent.PREFIX):
        return own_agent.load_own_agent(spec, with_overrides({}, overrides))
    document = with_overrides(read_preset(find_preset(spec)), overrides)
    kind, description = str(document.pop("kind", "")), str(document.pop("description", ""))
    if kind not in KINDS:
        raise InputError(
            f"agent {spec}: give `extends` a preset's name, or `kind` one of {', '.join(KINDS)}"
        )
    try:
        values = KINDS[kind].model_validate(document)
    except ValidationError as error:
        raise InputError(f"agent {spec}: {KINDS[kind].explain(error)}") from error
    return PresetRecipe(name=spec, description=description, kind=kind, values=values)


def fallback_recipe() -> Recipe:
    """The script whose orders go out when an agent throws or overruns."""
    return load_agent("light-rush")


def play_compiled(
    recipes: Sequence[Recipe], start: State, frame_limit: int, seed: int
) -> Result | None:
    """The whole game inside one kernel if both play by rule alone, and otherwise `None`."""
    first, second = (_rule_of(recipe) for recipe in recipes)
    if first is None or second is None:
        return None
    return play_scripts((first, second), start, frame_limit, seed)


def _rule_of(recipe: Recipe) -> Script | None:
    if isinstance(recipe, PresetRecipe) and isinstance(recipe.values, ScriptSettings):
        return None if recipe.values.script == Script.RANDOM else recipe.values.script
    return None
