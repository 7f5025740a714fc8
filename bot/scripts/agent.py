"""A classic script as a player."""

import threading
from functools import lru_cache

from bot.scripts.catalog import Script
from bot.scripts.context import Context, listed, new_context
from bot.scripts.turns import choose_orders, play_out
from bot.settings import AgentSettings
from engine.agent import Agent
from engine.budget import Deadline
from engine.game import survivors_in, winner_in
from engine.kernels.dice import seed_dice
from engine.kernels.timer import start_timer
from engine.mirror import Mirror
from engine.orders import Order
from engine.outcome import Reason, Result
from engine.state import State

Pair = tuple[Script, Script]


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
        start_timer(context.paths.distances.timer, deadline.at)
        choose_orders(mirror.world, context, player, self._script)
        return mirror.unpack_all(listed(context.orders))

    def close(self) -> None:
        self._tools = None


def play_scripts(scripts: Pair, start: State, frame_limit: int, seed: int) -> Result:
    """A whole game inside one kernel."""
    world = _played_out(scripts, start, frame_limit, seed).world
    reason = Reason.FRAME_LIMIT if all(survivors_in(world)) else Reason.ELIMINATION
    return Result(winner=winner_in(world), frames=int(world.time), reason=reason)


def state_after(scripts: Pair, start: State, frames: int, seed: int) -> State:
    return _played_out(scripts, start, frames, seed).read()[0]


def _played_out(scripts: Pair, start: State, frame_limit: int, seed: int) -> Mirror:
    mirror, context = _tools_for(start, threading.get_ident())
    mirror.load(start)
    seed_dice(mirror.world.dice, "rules", seed)
    play_out(mirror.world, context, scripts[0].number, scripts[1].number, frame_limit)
    return mirror


@lru_cache(maxsize=4)
def _tools_for(start: State, _thread: int) -> tuple[Mirror, Context]:
    return Mirror(start), new_context(start.table)
