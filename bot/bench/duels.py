"""Short duels from positions in mid-fight: a quick test of who fights better."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import cycle
from statistics import fmean, stdev
from time import perf_counter

from bot.agents import PresetFactory, load_agent
from bot.factory import AgentFactory
from bot.strategy.learnt import LearntSettings
from bot.strategy.plans import FREE, Plan
from bot.strategy.script.material import lead_of
from bot.strategy.script.plan import ScriptPlan
from bot.strategy.script.playing import play_until
from bot.strategy.script.workspace import ScriptWorkspace
from bot.strategy.simulator import SEED_RANGE, GameSimulator, script_plan
from engine.budget import Budget
from engine.compiler.jit import entry
from engine.errors import InputError
from engine.game import Game
from engine.kernels.world import World
from engine.state import State
from protocol.answers import orders_of

MAPS = ("duel8x8", "meadow12x12", *(f"random:{side}x{side}:{side}" for side in (8, 10, 12, 14, 16)))
DUEL_FRAMES = 80

_JUDGING_FRAMES = 70
_JUDGING_GAMES = 6
_LARGEST_LEAD = 12.0
"""So that a few duels that end a game do not drown the rest."""
_NOISE = 0.03
_FIRST_FRAMES = range(60, 700)
_EVEN_LEAD = 4.0
_CONTACT_STEPS = 5
_LEAST_IN_CONTACT = 3
_TRIES_PER_POSITION = 200


@dataclass(frozen=True, kw_only=True)
class Duel:
    """One position, to be played from both seats."""

    start: State
    agents: tuple[AgentFactory, AgentFactory]
    budgets: tuple[Budget, Budget]
    seed: int


@dataclass(frozen=True, kw_only=True)
class DuelReport:
    positions: int
    lead: float
    """The first agent's, in resources."""
    error: float
    """The standard error of the lead."""

    @classmethod
    def of(cls, leads: Sequence[float]) -> "DuelReport":
        return cls(
            positions=len(leads), lead=fmean(leads), error=stdev(leads) / math.sqrt(len(leads))
        )


def sample_positions(maps: Sequence[State], count: int, seed: int) -> Iterator[State]:
    """Even positions with fighters in contact, from games between the shipped strategies."""
    rng, settings = random.Random(seed), _shipped()
    portfolio = settings.plans()
    for start, _ in zip(cycle(maps), range(count * _TRIES_PER_POSITION), strict=False):
        simulator, first = GameSimulator(start, settings.weights()), rng.choice(_FIRST_FRAMES)
        plan0, plan1 = (_script(simulator, rng.choice(portfolio), seat) for seat in range(2))
        simulator.workspace.seed = rng.randrange(*SEED_RANGE)
        for frame in range(first, first + 300, 10):
            lead = _lead_at(simulator.compiled.world, simulator.workspace, plan0, plan1, frame)
            if abs(lead) < _EVEN_LEAD and _is_a_fight(state := simulator.compiled.read()[0]):
                yield state
                count -= 1
                break
        if count == 0:
            return
    raise InputError("the players hardly ever meet in an even fight on these maps")


def play_duel(duel: Duel) -> float:
    """The first agent's lead, as the mean of both seats."""
    for factory in duel.agents:
        factory.warm_up()
    return (_judge(_fight(duel, 0), duel.seed) - _judge(_fight(duel, 1), duel.seed)) / 2


def _fight(duel: Duel, first_seat: int) -> State:
    game, sides = Game(duel.start, duel.seed), (first_seat, 1 - first_seat)
    agents = [duel.agents[side].build(2 * duel.seed + seat) for seat, side in enumerate(sides)]
    while not game.is_over and game.time < duel.start.time + DUEL_FRAMES:
        state, replies = game.state(), []
        for seat, agent in enumerate(agents):
            deadline = duel.budgets[sides[seat]].deadline(perf_counter())
            replies.append(game.vet(seat, orders_of(agent, state, seat, deadline))[0])
        game.step(*replies)
    for agent in agents:
        agent.close()
    return game.state()


def _judge(state: State, seed: int) -> float:
    """Player 0's lead once the script has played on for both, so that a lost position shows."""
    rng, settings, leads = random.Random(seed), _shipped(), []
    simulator = GameSimulator(state, settings.weights())
    plan0, plan1 = (_script(simulator, FREE, seat) for seat in range(2))
    for _ in range(_JUDGING_GAMES):
        simulator.load(state)
        simulator.workspace.seed = rng.randrange(*SEED_RANGE)
        end = state.time + _JUDGING_FRAMES
        lead = _lead_at(simulator.compiled.world, simulator.workspace, plan0, plan1, end)
        leads.append(max(-_LARGEST_LEAD, min(lead, _LARGEST_LEAD)))
    return fmean(leads)


def _script(simulator: GameSimulator, plan: Plan, player: int) -> ScriptPlan:
    return script_plan(simulator.follow_now(plan, player)[1] | {"caution": 100}, _NOISE)


def _is_a_fight(state: State) -> bool:
    armed = [unit for unit in state.units if unit.player >= 0 and state.table[unit.type].can_attack]
    in_contact = {
        one.id
        for one in armed
        for other in armed
        if one.player != other.player
        and abs(one.x - other.x) + abs(one.y - other.y) <= _CONTACT_STEPS
    }
    return len(in_contact) >= _LEAST_IN_CONTACT


@cache
def _shipped() -> LearntSettings:
    factory = load_agent("a3n")
    assert isinstance(factory, PresetFactory) and isinstance(factory.values, LearntSettings)
    return factory.values


@entry
def _lead_at(
    world: World, workspace: ScriptWorkspace, plan0: ScriptPlan, plan1: ScriptPlan, frame: int
) -> float:
    play_until(world, workspace, plan0, plan1, 0, frame)
    return lead_of(world, 0)
