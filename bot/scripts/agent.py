"""A classic script as a player."""

import threading
from functools import lru_cache

from bot.scripts.catalog import Script, choose_orders, play_out
from bot.scripts.context import Context, listed, new_context
from bot.settings import AgentSettings
from engine.agent import Agent
from engine.budget import Deadline
from engine.compiled_state import CompiledState
from engine.game import survivors_in, winner_in
from engine.kernels.rng import seed_rng
from engine.kernels.timer import start_timer
from engine.orders import Order
from engine.outcome import Result, final_result
from engine.state import State

Pair = tuple[Script, Script]


class ScriptSettings(AgentSettings):
    script: Script
    """The rule that gives all orders."""

    def build(self, seed: int) -> Agent:
        return ScriptAgent(self.script, seed)

    def call_all_kernels(self, state: State, deadline: Deadline) -> None:
        super().call_all_kernels(state, deadline)
        play_scripts((self.script, self.script), state, frame_limit=1, seed=0)


class ScriptAgent(Agent):
    def __init__(self, script: Script, seed: int) -> None:
        self._script, self._seed = script.number, seed
        self._workspace: tuple[CompiledState, Context] | None = None

    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        if not state.idle_units(player):
            return []
        if self._workspace is None:
            self._workspace = CompiledState(state), new_context(state.table, self._seed)
        compiled, context = self._workspace
        compiled.load(state)
        start_timer(context.paths.distances.timer, deadline.at)
        choose_orders(compiled.world, context, player, self._script)
        return compiled.unpack_all(listed(context.orders))

    def close(self) -> None:
        self._workspace = None


def play_scripts(scripts: Pair, start: State, frame_limit: int, seed: int) -> Result:
    """A whole game inside one kernel."""
    world = _played_out(scripts, start, frame_limit, seed).world
    is_elimination = not all(survivors_in(world))
    return final_result(winner_in(world), int(world.time), is_elimination=is_elimination)


def state_after(scripts: Pair, start: State, frames: int, seed: int) -> State:
    return _played_out(scripts, start, frames, seed).read()[0]


def _played_out(scripts: Pair, start: State, frame_limit: int, seed: int) -> CompiledState:
    compiled, context = _workspace_for(start, threading.get_ident())
    compiled.load(start)
    seed_rng(compiled.world.rng, "rules", seed)
    play_out(compiled.world, context, scripts[0].number, scripts[1].number, frame_limit)
    return compiled


@lru_cache(maxsize=4)
def _workspace_for(start: State, _thread: int) -> tuple[CompiledState, Context]:
    return CompiledState(start), new_context(start.table)
