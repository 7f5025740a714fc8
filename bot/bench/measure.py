"""The measurements. Searches run in decisions of 100 ms with a new tree, as they do in a game."""

import hashlib
import sys
import time
from collections.abc import Callable
from functools import partial

from bot.factory import AgentFactory
from bot.search.playout import play_randomly
from bot.search.threads import run_batches
from engine.budget import DEFAULT_BUDGET, Deadline
from engine.compiled_state import CompiledState
from engine.compiler.jit import entry
from engine.kernels.copying import copy_world
from engine.kernels.rng import Rng, seed_rng
from engine.kernels.timer import Timer
from engine.kernels.world import World
from engine.state import State
from protocol.codec import CODECS


@entry
def copy_many(target: World, source: World, times: int) -> None:
    for _ in range(times):
        copy_world(target, source)


@entry
def play_many(root: World, world: World, rng: Rng, timer: Timer, frames: int, times: int) -> None:
    for _ in range(times):
        copy_world(world, root)
        play_randomly(world, rng, frames, timer)


PLAYOUT_FRAMES = 100


def iteration_rate(factory: AgentFactory, state: State, seconds: float) -> float:
    agent, player = factory.build(0), _mover(state)
    agent.act(state, player, DEFAULT_BUDGET.deadline(time.perf_counter()))
    iterations, start = 0, time.perf_counter()
    while (now := time.perf_counter()) - start < seconds:
        agent.act(state, player, DEFAULT_BUDGET.deadline(now))
        thoughts = agent.thoughts()
        iterations += thoughts.iterations if thoughts else 0
    agent.close()
    return iterations / (now - start)


def playout_rate(state: State, seconds: float) -> float:
    """Random playouts a second, each with its clone."""
    compiled, rng = CompiledState(state), Rng.new()
    seed_rng(rng, "bench")
    worlds = compiled.world, compiled.spare_world()
    return _rate(partial(play_many, *worlds, rng, Timer.new(), PLAYOUT_FRAMES), seconds)


def clone_seconds(state: State, seconds: float) -> float:
    compiled = CompiledState(state)
    return 1 / _rate(partial(copy_many, compiled.spare_world(), compiled.world), seconds)


def parse_seconds(state: State, encoding: str, seconds: float) -> float:
    """From a payload's bytes to a filled world."""
    codec, compiled = CODECS[encoding], CompiledState(state)
    payload = codec.encode_state(state)

    def parse(count: int) -> None:
        for _ in range(count):
            compiled.load(codec.decode_state(payload, state.table, state))

    return 1 / _rate(parse, seconds)


def signature(factory: AgentFactory, state: State, iterations: int = 200) -> str:
    """Pins a seeded search: a refactoring keeps it, and a change to play does not."""
    agent = factory.build(0)
    orders = agent.act(state, _mover(state), Deadline(iterations=iterations))
    thoughts = agent.thoughts()
    agent.close()
    weighed = (
        [(each.visits, f"{each.value:.9f}") for each in thoughts.alternatives] if thoughts else []
    )
    return hashlib.sha256(repr((orders, weighed)).encode()).hexdigest()[:12]


def peak_megabytes() -> float | None:
    """Of this process so far, where the system tells."""
    if sys.platform == "win32":
        return None
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**20


def _rate(work: Callable[[int], object], seconds: float) -> float:
    work(1)
    start = time.perf_counter()
    done = run_batches(Deadline(at=start + seconds), work)
    return done / (time.perf_counter() - start)


def _mover(state: State) -> int:
    return 0 if state.idle_units(0) else 1
