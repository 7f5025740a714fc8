"""Reading a state for the planner: units by role, who can reach whom, and where to head."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bot.htn.forms import Heading
from bot.htn.settings import Targets, Thresholds
from bot.htn.situation import Situation
from bot.scripts.roles import BARRACKS, BASE, SOLDIER_ROLES, WORKER, Roles, assign_roles
from bot.search.objective import MAX_BASES
from bot.strategy.position import FAR_PILE
from engine.compiled_state import regions_of
from engine.kernels.world import NONE
from engine.orders import OFFSETS
from engine.state import NEUTRAL, State, Unit


@dataclass(frozen=True, kw_only=True)
class GoalCandidates:
    """The units that goals are chosen from. Piles and enemies that can be reached come alone."""

    homes: list[Unit]
    piles: list[Unit]
    mobile_enemies: list[Unit]
    enemy_buildings: list[Unit]

    def goals(self, home: Unit, heading: Heading) -> tuple[Unit, Unit, Unit]:
        """Where the home's empty workers, loaded workers and army should head."""
        if heading == Heading.ECONOMY:
            return _nearest(home, self.piles), home, home
        first, second = self.mobile_enemies, self.enemy_buildings
        target = _nearest(home, first or second if heading == Heading.INTRUDER else second or first)
        return target, target, target


class SituationReader:
    """Serves one player in one game, from the first state on which it has to decide."""

    def __init__(self, state: State, player: int, thresholds: Thresholds, targets: Targets) -> None:
        self._player, self._thresholds, self._targets = player, thresholds, targets
        self._starting_stock = state.stocks[player]
        roles, types = Roles.new(), state.table.types
        assign_roles(roles, state.table)
        self._base_cost, self._barracks_cost = (
            0 if number == NONE else types[number].cost
            for number in (roles.usual.types[BASE], roles.usual.types[BARRACKS])
        )
        self._roles = {each.name: int(roles.of_type[number]) for number, each in enumerate(types)}
        self._regions = _RegionMap()

    def read(self, state: State) -> tuple[Situation, GoalCandidates]:
        own, enemies = state.units_of(self._player), state.units_of(1 - self._player)
        piles = [unit for unit in state.units_of(NEUTRAL) if state.table[unit.type].is_resource]
        self._regions.update(state, piles)
        within_reach = {self._regions.of(unit) for unit in own}
        near_piles = [pile for pile in piles if self._regions.around(pile) & within_reach]
        near_enemies = [unit for unit in enemies if self._regions.of(unit) in within_reach]
        bases = [unit for unit in own if self._roles[unit.type] == BASE]
        mobile, buildings = self._split(near_enemies or enemies)
        own_roles = [self._roles[unit.type] for unit in own]
        enemy_roles = [self._roles[unit.type] for unit in enemies]
        situation = Situation(
            thresholds=self._thresholds,
            targets=self._targets,
            width=state.width,
            span=state.width + state.height,
            base_cost=self._base_cost,
            barracks_cost=self._barracks_cost,
            starting_stock=self._starting_stock,
            frame=state.time,
            stock=state.stocks[self._player],
            bases=len(bases),
            barracks=own_roles.count(BARRACKS),
            workers=own_roles.count(WORKER),
            army=sum(role < SOLDIER_ROLES for role in own_roles),
            enemy_workers=enemy_roles.count(WORKER),
            enemy_army=sum(role < SOLDIER_ROLES for role in enemy_roles),
            reaches_pile=bool(near_piles),
            far_piles=_count_free(near_piles, bases[:MAX_BASES], buildings[:MAX_BASES]),
            reaches_enemy=bool(near_enemies),
            reaches_enemy_building=bool(near_enemies and buildings),
            threat_distance=self._threat_distance(bases[:MAX_BASES], mobile),
        )
        homes = bases[:MAX_BASES] or own[:1]
        return situation, GoalCandidates(
            homes=homes, piles=near_piles, mobile_enemies=mobile, enemy_buildings=buildings
        )

    def _split(self, units: list[Unit]) -> tuple[list[Unit], list[Unit]]:
        mobile = [unit for unit in units if self._roles[unit.type] <= WORKER]
        return mobile, [unit for unit in units if self._roles[unit.type] > WORKER]

    def _threat_distance(self, bases: list[Unit], enemies: list[Unit]) -> float:
        regions = ([self._regions.of(unit) for unit in units] for units in (bases, enemies))
        return float(_gaps(bases, enemies).min(where=np.equal.outer(*regions), initial=math.inf))


class _RegionMap:
    """The connected parts of the floor. Walls and piles part them; units can move or fall."""

    def __init__(self) -> None:
        self._pile_cells: list[tuple[int, int]] | None = None
        self._labels: list[list[int]] = []

    def update(self, state: State, piles: Sequence[Unit]) -> None:
        cells = [(pile.x, pile.y) for pile in piles]
        if cells != self._pile_cells:
            self._pile_cells, self._labels = cells, np.pad(regions_of(state, piles), 1).tolist()

    def of(self, unit: Unit) -> int:
        """A unit that a map stands on a wall belongs to a region beside it."""
        return self._labels[unit.y + 1][unit.x + 1] or max(self.around(unit), default=0)

    def around(self, unit: Unit) -> set[int]:
        return {self._labels[unit.y + 1 + dy][unit.x + 1 + dx] for dx, dy in OFFSETS.values()} - {0}


def _count_free(piles: list[Unit], bases: list[Unit], enemy_buildings: list[Unit]) -> int:
    if not bases:
        return len(piles)
    own = _gaps(piles, bases).min(axis=1)
    enemy = _gaps(piles, enemy_buildings).min(axis=1, initial=math.inf)
    return int(((own > FAR_PILE) & (own < enemy)).sum())


def _gaps(ones: list[Unit], others: list[Unit]) -> NDArray[np.float64]:
    """The Manhattan distances, with a row for each of the first."""
    places = (np.array([complex(unit.x, unit.y) for unit in units]) for units in (ones, others))
    offsets = np.subtract.outer(*places)
    return np.asarray(abs(offsets.real) + abs(offsets.imag))


def _nearest(home: Unit, units: list[Unit]) -> Unit:
    return min(units, key=lambda unit: abs(unit.x - home.x) + abs(unit.y - home.y), default=home)
