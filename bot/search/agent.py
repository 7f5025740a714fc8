"""NaiveMCTS, A1N, A2N and A3N as a player."""

from bot.search.objective import Objective
from bot.search.searcher import Searcher
from bot.search.settings import Abstraction, Material, Parameters, TreeSettings
from bot.settings import AgentSettings
from engine.agent import Agent, Thoughts
from engine.budget import Deadline
from engine.limits import MAX_UNITS
from engine.orders import Order
from engine.state import State


class SearchSettings(AgentSettings, TreeSettings, Abstraction):
    """The defaults are the paper's A3N."""

    evaluation: Material = Material()

    def build(self, seed: int) -> Agent:
        return SearchAgent(self, seed)

    def searcher(self, state: State, seed: int) -> Searcher:
        parameters = Parameters.new()
        parameters.tree = TreeSettings.packed(self)
        parameters.abstraction = Abstraction.packed(self)
        parameters.material = Material.packed(self.evaluation)
        parameters.unrestricted = MAX_UNITS if self.unrestricted == "all" else self.unrestricted
        parameters.selection = self.selection.number
        for number, unit_type in enumerate(state.table.types):
            scripts = set(self.scripts.for_type(unit_type))
            parameters.scripts_of_type[number] = sum(1 << script.number for script in scripts)
        return Searcher(state, parameters, seed)


class SearchAgent(Agent):
    def __init__(self, settings: SearchSettings, seed: int) -> None:
        self._settings, self._seed = settings, seed
        self._searcher: Searcher | None = None
        self._has_searched = False

    def prepare(self, state: State, deadline: Deadline) -> None:
        self._searcher_for(state)

    def act(
        self, state: State, player: int, deadline: Deadline, objective: Objective | None = None
    ) -> list[Order]:
        self._has_searched = bool(state.idle_units(player))
        if not self._has_searched:
            return []
        return self._searcher_for(state).decide(state, player, deadline, objective)

    def thoughts(self) -> Thoughts | None:
        return self._searcher.thoughts() if self._searcher and self._has_searched else None

    def close(self) -> None:
        if self._searcher:
            self._searcher.close()
        self._searcher = None

    def _searcher_for(self, state: State) -> Searcher:
        self._searcher = self._searcher or self._settings.searcher(state, self._seed)
        return self._searcher
