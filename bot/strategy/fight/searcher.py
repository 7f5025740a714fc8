"""The fight search, for Python."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bot.scripts.context import listed
from bot.search.objective import Objective
from bot.strategy.fight.line import Line, play_line
from bot.strategy.fight.racing import close_fight, open_fight, race
from bot.strategy.fight.workspace import MAX_UNRESTRICTED, FightSearch, FightSettings
from bot.strategy.simulator import OWN_NOISE, GameSimulator, script_plan
from bot.strategy.strategies import Fields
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


class FightResult(NamedTuple):
    orders: list[Order]
    playouts: int = 0
    unrestricted: tuple[int, ...] = ()
    """Their IDs."""


class FightSearcher:
    """Works on the state that the simulator loaded last, against its first plans."""

    def __init__(
        self, settings: FightSettings, simulator: GameSimulator, share: float, seed: int
    ) -> None:
        """The plan's own orders come first, and the search gets that share of the budget left."""
        self._settings, self._simulator, self._share = settings, simulator, share
        self._root, self._world = (simulator.compiled.spare_world() for _ in range(2))
        self._fight, self._line = FightSearch.new(), Line.new()
        self._fight.settings = FightSettings.packed(settings)
        seed_rng(self._fight.rng, "fights", seed)

    def decide(
        self,
        player: int,
        strategy: Fields,
        enemies: Sequence[int],
        deadline: Deadline,
        guidance: Guidance,
    ) -> FightResult:
        """`enemies` has the number of an enemy plan for each of `MAX_TRIALS` trials."""
        fight, workspace, compiled = (
            self._fight,
            self._simulator.workspace,
            self._simulator.compiled,
        )
        timer, playouts = self._simulator.timer, 0
        self._set_up(strategy, guidance)
        start_timer(timer, deadline.at)
        open_fight(fight, workspace, compiled.world, self._root, player)
        orders, units = listed(workspace.context.orders), as_numpy(fight.units)[: fight.unit_count]
        if fight.unit_count > 0:
            self._set_enemies(enemies)
        if not fight.is_done and deadline.seconds_left() > 0:
            search_deadline = deadline.share(self._share)
            start_timer(timer, search_deadline.at)
            playouts = self._race(search_deadline)
            start_timer(timer, deadline.at)
            close_fight(fight, workspace, compiled.world, self._world)
            if not timer.is_expired:
                chosen = units[units["chosen"] != NONE][["slot", "chosen"]].tolist()
                orders = chosen + listed(workspace.context.orders)
        ids = tuple(compiled.origin.units[slot].id for slot in units["slot"])
        return FightResult(compiled.unpack_all(orders), playouts, ids)

    def options(self) -> tuple[Option, ...]:
        """What the last decision weighed for each unrestricted unit."""
        compiled, options = self._simulator.compiled, []
        for each in as_numpy(self._fight.units)[: self._fight.unit_count]:
            unit = compiled.origin.units[each["slot"]]
            for order, trials, value in each["weighed"][: each["weighed_count"]].tolist():
                options.append(Option(compiled.unpack(order, unit), trials, value))
        return tuple(options)

    def line(self) -> tuple[tuple[int, Order], ...]:
        """What the last decision expects to follow."""
        simulator, line = self._simulator, self._line
        start_timer(simulator.timer, time.perf_counter() + _LINE_SECONDS)
        play_line(line, self._fight, simulator.workspace, self._root, self._world)
        units, unpack = simulator.compiled.origin.units, simulator.compiled.unpack
        return tuple(
            (frame, unpack(order, units[slot]._replace(x=x, y=y)))
            for frame, slot, x, y, order in as_numpy(line.steps)[: line.count].tolist()
        )

    def _set_up(self, strategy: Fields, guidance: Guidance) -> None:
        fight, most = self._fight, self._settings.max_unrestricted
        fight.own_plan = script_plan(strategy, OWN_NOISE)
        fight.settings.max_unrestricted = min(guidance.max_unrestricted, most)
        if guidance.objective is not None:
            copy_bytes(fight.objective, guidance.objective, Objective.DTYPE.itemsize)

    def _set_enemies(self, enemies: Sequence[int]) -> None:
        as_numpy(self._fight.enemy_of_trial)[:], used = enemies, slice(max(enemies) + 1)
        as_numpy(self._fight.enemies)[used] = as_numpy(self._simulator.simulation.present)[used]

    def _race(self, deadline: Deadline) -> int:
        done = 0
        for count in batches(deadline):
            race(self._fight, self._simulator.workspace, self._root, self._world, count)
            done += count
            if self._fight.is_done:
                break
        return done
