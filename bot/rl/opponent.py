"""The other seat: a script inside the kernel, or any other agent or Java bot, called each frame."""

import time
from contextlib import AbstractContextManager, ExitStack, closing

from bot.agents import PresetFactory
from bot.arena.java_agent import JavaAgent, java_agent
from bot.arena.job import Terms
from bot.arena.players import Player, resolve_player
from bot.arena.seating import bot_folder
from bot.factory import AgentFactory
from bot.java.bots import JavaBot
from bot.rl.settings import EnvSettings
from bot.scripts.agent import ScriptSettings
from engine import fog
from engine.agent import Agent
from engine.errors import InputError
from engine.game import Game
from engine.kernels.world import NONE
from engine.limits import MAX_UNITS
from engine.orders import Order
from engine.state import State
from protocol.answers import orders_of


def resolve_opponent(spec: str, settings: EnvSettings) -> Player:
    player = resolve_player(spec, settings.microrts)
    if not isinstance(player.source, AgentFactory | JavaBot):
        raise InputError(f"the opponent {spec!r} is a socket bot; give an agent or a Java bot")
    if isinstance(player.source, AgentFactory) and script_number(player) == NONE:
        player.source.warm_up()
    return player


def script_number(player: Player) -> int:
    """The script that kernels can run in the player's place, or `NONE`."""
    source = player.source
    if isinstance(source, PresetFactory) and isinstance(source.values, ScriptSettings):
        return source.values.script.number
    return NONE


class AgentOpponent:
    """Plays one episode. What the agent raises reaches the caller, and is not a win."""

    def __init__(self, player: Player, seat: int, seed: int, settings: EnvSettings) -> None:
        terms = Terms(fog=settings.fog, table=settings.table, microrts=settings.microrts)
        self.seat, self._fog = seat, settings.fog
        self._budget, source = player.budget_under(terms.budget), player.source
        with ExitStack() as resources:
            starting: AbstractContextManager[Agent]
            if isinstance(source, JavaBot):
                starting = java_agent(source, self._budget, terms, bot_folder(resources))
            else:
                assert isinstance(source, AgentFactory)
                starting = closing(source.build(seed))
            self._agent = resources.enter_context(starting)
            self._resources = resources.pop_all()

    def orders(self, state: State) -> list[Order]:
        """As in a match, an agent's bad orders are dropped, and a Java bot's meet the rules."""
        seen = fog.view(state, self.seat) if self._fog else state
        asked = orders_of(self._agent, seen, self.seat, self._budget.deadline(time.perf_counter()))
        if not asked:
            return []
        if isinstance(self._agent, JavaAgent):
            own = {unit.id for unit in state.units_of(self.seat)}
            return [order for order in asked if order.unit_id in own][:MAX_UNITS]
        return Game(state).vet(self.seat, asked)[0]

    def close(self) -> None:
        self._resources.close()
