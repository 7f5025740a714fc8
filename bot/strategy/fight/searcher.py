"""The fight search, for Python."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bot.scripts.context import listed
from bot.search.objective import Objective
from bot.search.threads import ThreadTeam
from bot.strategy.fight.contact import freeze_bystanders
from bot.strategy.fight.line import Line, play_line
from bot.strategy.fight.search import give_orders, merge_bandits, open_fight, run_playouts
from bot.strategy.fight.workspace import ENEMY_DRAWS, MAX_UNRESTRICTED, FightSearch, FightSettings
from bot.strategy.opponents import OpponentModel
from bot.strategy.script.bandits import BanditSettings
from bot.strategy.script.plan import ScriptPlan
from bot.strategy.simulator import GameSimulator
from engine.agent import Option
from engine.budget import Deadline, batches
from engine.compiler.records import as_numpy, copy_bytes
from engine.kernels.rng import seed_rng
from engine.kernels.timer import start_timer
from engine.kernels.world import NONE
from engine.orders import Order

_LINE_SECONDS = 0.002


@dataclass(frozen=True, kw_only=True)
class Guidance:
    """What a planner may ask of one decision. The defaults ask nothing."""

    max_unrestricted: int = MAX_UNRESTRICTED
    objective: Objective | None = None
    """A task's evaluation, to be mixed with material."""


class Shares(NamedTuple):
    """Of a frame's budget: when an unrestricted unit has a choice, and when none has one yet."""

    deciding: float
    pondering: float


class FightResult(NamedTuple):
    orders: list[Order]
    playouts: int
    unrestricted: tuple[int, ...]
    """The IDs of the units whose orders came from a bandit."""


class FightSearcher:
    """Works on the state that the simulators loaded last. Each has a thread and its own bandits."""

    def __init__(
        self,
        settings: FightSettings,
        simulators: Sequence[GameSimulator],
        shares: Shares,
        model: OpponentModel,
        seed: int,
    ) -> None:
        self._shares, self._model, self._line = shares, model, Line.new()
        self._samplers = [
            _Sampler(settings, simulator, (seed, number))
            for number, simulator in enumerate(simulators)
        ]
        self._first, self._compiled = self._samplers[0], simulators[0].compiled
        self._table = simulators[0].workspace.bandits

    def decide(
        self,
        player: int,
        script: ScriptPlan,
        guidance: Guidance,
        deadline: Deadline,
        team: ThreadTeam,
    ) -> FightResult:
        """Orders are given before the search too, in case it leaves no time for that."""
        first = self._first
        for sampler in self._samplers:
            sampler.set_up(player, script, guidance)
        first.open(deadline)
        orders, playouts = first.orders(deadline), 0
        is_deciding = self._table.own_choices > 0
        share = self._shares.deciding if is_deciding else self._shares.pondering
        if first.fight.unit_count > 0 and share > 0 and deadline.seconds_left() > 0:
            playouts = self._search(deadline.share(share), team)
        if playouts > 0 and is_deciding:
            searched = self._merged_orders(deadline)
            orders = orders if first.simulator.timer.is_expired else searched
        has_pulls = is_deciding and not first.simulator.timer.is_expired
        slots = as_numpy(self._table.pulls)[: self._table.pull_count * has_pulls]["slot"]
        ids = tuple(self._compiled.origin.units[slot].id for slot in slots)
        return FightResult(self._compiled.unpack_all(orders), playouts, ids)

    def options(self) -> tuple[Option, ...]:
        """What the last decision weighed for each unrestricted unit."""
        compiled, table, options = self._compiled, self._table, []
        for pull in as_numpy(table.pulls)[: table.pull_count]:
            unit, arms = compiled.origin.units[pull.slot], table.bandits[pull.bandit].arms
            offers = zip(pull.offers.tolist(), as_numpy(arms).tolist(), strict=True)
            for (order, prior), (visits, surprise) in offers:
                if order != NONE:
                    value = float(pull.lead) + prior + surprise / visits if visits else None
                    options.append(Option(compiled.unpack(order, unit), round(visits), value))
        return tuple(options)

    def line(self) -> tuple[tuple[int, Order], ...]:
        """What the last decision expects to follow."""
        first, line = self._first, self._line
        start_timer(first.simulator.timer, time.perf_counter() + _LINE_SECONDS)
        play_line(line, first.fight, first.simulator.workspace, first.root, first.world)
        units, unpack = self._compiled.origin.units, self._compiled.unpack
        return tuple(
            (frame, unpack(order, units[slot]._replace(x=x, y=y)))
            for frame, slot, x, y, order in as_numpy(line.steps)[: line.count].tolist()
        )

    def _search(self, deadline: Deadline, team: ThreadTeam) -> int:
        draws = self._model.draw(ENEMY_DRAWS)
        present = as_numpy(self._first.simulator.simulation.present)[: self._model.count]
        for sampler in self._samplers:
            as_numpy(sampler.fight.enemy_draws)[:] = draws
            as_numpy(sampler.fight.enemies)[: len(present)] = present
        works = [self._first.sample, *(each.open_and_sample for each in self._samplers[1:])]
        return sum(team.run(works, deadline))

    def _merged_orders(self, deadline: Deadline) -> list[tuple[int, int]]:
        first, *others = self._samplers
        if others:
            first.orders(deadline)  # This finds the bandits that matter.
        for other in others:
            merge_bandits(first.simulator.workspace, other.simulator.workspace)
        return first.orders(deadline)


class _Sampler:
    def __init__(self, settings: FightSettings, simulator: GameSimulator, seed: object) -> None:
        self.simulator, self.fight = simulator, FightSearch.new()
        self.root, self.world = (simulator.compiled.spare_world() for _ in range(2))
        self._most_unrestricted = settings.max_unrestricted
        self.fight.settings = FightSettings.packed(settings)
        simulator.workspace.bandits.settings = BanditSettings.packed(settings)
        seed_rng(self.fight.rng, "fights", seed)

    def set_up(self, player: int, script: ScriptPlan, guidance: Guidance) -> None:
        fight = self.fight
        fight.player = player
        fight.settings.max_unrestricted = min(guidance.max_unrestricted, self._most_unrestricted)
        fight.own_plan = script
        if guidance.objective is not None:
            copy_bytes(fight.objective, guidance.objective, Objective.DTYPE.itemsize)

    def open(self, deadline: Deadline) -> None:
        start_timer(self.simulator.timer, deadline.at)
        open_fight(self.fight, self.simulator.workspace, self.simulator.compiled.world, self.root)

    def sample(self, deadline: Deadline) -> int:
        """It gives up where the player has nothing to decide, as in a stand-off across a wall."""
        workspace, timer, done = self.simulator.workspace, self.simulator.timer, 0
        start_timer(timer, deadline.at)
        freeze_bystanders(self.fight, self.root, timer)
        for count in batches(deadline):
            run_playouts(self.fight, workspace, self.root, self.world, count)
            done += count
            if workspace.bandits.own_choices == 0:
                break
        return done

    def open_and_sample(self, deadline: Deadline) -> int:
        self.open(deadline)
        return self.sample(deadline)

    def orders(self, deadline: Deadline) -> list[tuple[int, int]]:
        simulator = self.simulator
        start_timer(simulator.timer, deadline.at)
        give_orders(self.fight, simulator.workspace, simulator.compiled.world, self.world)
        return listed(simulator.workspace.context.orders)
