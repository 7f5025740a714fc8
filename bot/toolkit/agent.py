"""The base class of a user's script."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from bot.agents import AgentFactory, load_agent
from bot.scripts.agent import ScriptAgent
from bot.scripts.catalog import Script
from bot.toolkit.board import Board
from bot.toolkit.commander import Commander
from bot.toolkit.dispatcher import Dispatcher
from bot.toolkit.scouting import Scouting
from engine.agent import Agent
from engine.budget import Deadline
from engine.errors import InputError
from engine.orders import Order
from engine.state import State


class Bot(Agent):
    """An agent that says what its units should be doing, and leaves the orders to the toolkit.

    Define `play`. The orders are legal and never clash with each other or with orders under way.
    """

    helpers: ClassVar[Sequence[str]] = ()
    """The agents, such as `"a3n"`, that you `delegate` to. They are loaded before the game."""
    seed: int = 0
    """Breaks ties between paths. A constructor of your own should take it and pass it on."""

    # A subclass need not call `__init__`, so all else is made when it is first needed.
    _factories: ClassVar[dict[str, AgentFactory]] = {}
    _dispatcher: Dispatcher | None = None

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        names = [cls.helpers] if isinstance(cls.helpers, str) else cls.helpers
        cls._factories = {name: load_agent(name) for name in names}
        for factory in cls._factories.values():
            factory.warm_up()

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    @abstractmethod
    def play(self, me: Commander) -> None:
        """Called on every frame."""

    def prepare(self, state: State, deadline: Deadline) -> None:
        self._scouting.observe(state)
        for done, name in enumerate(self._factories):
            self._helper(name).prepare(state, deadline.share(1 / (len(self._factories) - done)))

    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        if self._dispatcher is None:
            self._dispatcher = Dispatcher(Board(state, player, self.seed), self._scouting)
        self._dispatcher.begin_frame(state, deadline)
        self.play(Commander(self._dispatcher, deadline, self._helper))
        return self._dispatcher.end_frame(deadline)

    def close(self) -> None:
        self._dispatcher = None
        while self._helper_agents:
            self._helper_agents.popitem()[1].close()

    @cached_property
    def _scouting(self) -> Scouting:
        return Scouting()

    @cached_property
    def _helper_agents(self) -> dict[str, Agent]:
        return {}

    def _helper(self, name: str) -> Agent:
        agents = self._helper_agents
        if name in agents:
            return agents[name]
        if name in self._factories:
            agents[name] = self._factories[name].build(self.seed)
        elif name in list(Script):
            agents[name] = ScriptAgent(Script(name), self.seed)
        else:
            raise InputError(
                f"{name!r} is none of the scripts {', '.join(Script)}; "
                f"for another agent, give your class the line: helpers = [{name!r}]"
            )
        return agents[name]
