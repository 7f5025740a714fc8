"""A classic script as a player."""

import threading
from functools import lru_cache

from bot.scripts.catalog import Script
from bot.scripts.context import Context, listed, new_context
from bot.scripts.turns import choose_orders, play_out
from bot.settings import AgentSettings
from engine.agent import Agent
from engine.budget import Deadline
from engine.kernels.dice import seed_dice
from engine.mirror import Mirror
from engine.orders import Order
from engine.outcome import DRAW, Reason, Result
from engine.state import State


class ScriptSettings(AgentSettings):
    script: Script

    def build(self, seed: int) -> Agent:
        return ScriptAgent(self.script, seed)

    def rehearse(self, state: State, deadline: Deadline) -> None:
        super().rehearse(state, deadline)
        play_scripts((self.script, self.script), state, frame_limit=1, seed=0)


class ScriptAgent(Agent):
    def __init__(self, script: Script, seed: int) -> None:
        self._script, self._seed = script.number, seed
        self._tools: tuple[Mirror, Context] | None = None

    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        if not state.idle_units(player):
            return []
        self._tools = self._tools or (Mirror(state), new_context(state.table, self._seed))
        mirror, context = self._tools
        mirror.load(state)
        choose_orders(mirror.world, context, player, self._script)
        return mirror.unpack_all(listed(context.orders))

    def close(self) -> None:
        self._tools = None


def play_scripts(
    scripts: tuple[Script, Script], start: State, frame_limit: int, seed: int
) -> tuple[Result, State]:
    """A whole game inside one kernel, and its final state."""
    mirror, context = _tools_for(start, threading.get_ident())
    mirror.load(start)
    world = mirror.world
    seed_dice(world.dice, "rules", seed)
    play_out(world, context, scripts[0].number, scripts[1].number, frame_limit)
    survivors = [player for player in (0, 1) if world.sides[player].count]
    result = Result(
        winner=survivors[0] if len(survivors) == 1 else DRAW,
        frames=int(world.time),
        reason=Reason.FRAME_LIMIT if len(survivors) == 2 else Reason.ELIMINATION,
    )
    return result, mirror.read()[0]


@lru_cache(maxsize=4)
def _tools_for(start: State, _thread: int) -> tuple[Mirror, Context]:
    return Mirror(start), new_context(start.table)
