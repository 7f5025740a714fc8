"""Plans as kernels follow them. In each phase the strategy network chooses, within bounds."""

from bot.scripts.roles import BARRACKS, BASE, HEAVY, LIGHT, RANGED, WORKER
from bot.strategy.judge import Judge, Outputs
from bot.strategy.position import Survey
from bot.strategy.script.plan import (
    CHOICES,
    FIELD_COUNT,
    FIRST_CHOICE,
    LEARNT_FIELDS,
    USUAL_CAUTION,
    ScriptPlan,
    Strategy,
)
from engine.compiler.jit import inline, kernel
from engine.compiler.records import Array, Record, array, copy_bytes
from engine.kernels.world import World

MAX_PHASES = 6

_STRATEGY_BYTES = Strategy.DTYPE.itemsize
_LEAST_LOGIT = -1e30


class FieldValues(Record):
    """A strategy, by the numbers of its fields."""

    fields: Array[int] = array(int, FIELD_COUNT)


class Goal(Record):
    """The least of each that ends a phase."""

    workers: int
    army: int
    barracks: int
    bases: int
    stock: int
    reaches_enemy: int
    threat_distance: int


class PhaseRecord(Record):
    lowest: FieldValues
    highest: FieldValues
    bounds_barracks: bool
    has_goal: bool
    goal: Goal
    until: int
    """The frame on which it ends in any case."""


class PlanRecord(Record):
    noise: float
    phase_count: int
    phases: Array[PhaseRecord] = array(PhaseRecord, MAX_PHASES)


class Follower(Record):
    """One player, on its way through a plan."""

    phase: int
    values: FieldValues
    script: ScriptPlan


@kernel
def follow_plan(
    follower: Follower, plan: PlanRecord, judge: Judge, world: World, player: int
) -> None:
    """Choose the strategy for the position just assessed. The last phase never ends."""
    while follower.phase < plan.phase_count - 1 and _has_ended(
        plan.phases[follower.phase], judge.survey, world, player
    ):
        follower.phase += 1
    _choose_fields(judge.outputs[player], plan.phases[follower.phase], follower.values)
    adopt_values(follower)
    follower.script.noise = plan.noise
    follower.script.bounds_barracks = plan.phases[follower.phase].bounds_barracks


@inline
def adopt_values(follower: Follower) -> None:
    copy_bytes(follower.script.strategy, follower.values, _STRATEGY_BYTES)


@inline
def _has_ended(phase: PhaseRecord, survey: Survey, world: World, player: int) -> bool:
    goal, counts = phase.goal, survey.tallies[player].counts
    return world.time >= phase.until or (
        phase.has_goal
        and counts[WORKER] >= goal.workers
        and counts[LIGHT] + counts[HEAVY] + counts[RANGED] >= goal.army
        and counts[BARRACKS] >= goal.barracks
        and counts[BASE] >= goal.bases
        and world.sides[player].stock >= goal.stock
        and not (goal.reaches_enemy and survey.is_parted)
        and survey.tallies[1 - player].spearhead >= goal.threat_distance
    )


@inline
def _choose_fields(outputs: Outputs, phase: PhaseRecord, values: FieldValues) -> None:
    """For each field the likeliest value within its bounds, or else the lower bound."""
    for field in range(LEARNT_FIELDS):
        lowest, highest = phase.lowest.fields[field], phase.highest.fields[field]
        values.fields[field], best = lowest, _LEAST_LOGIT
        for choice in range(FIRST_CHOICE[field], FIRST_CHOICE[field + 1]):
            if lowest <= CHOICES[choice] <= highest and outputs.lanes[choice] > best:
                values.fields[field], best = CHOICES[choice], float(outputs.lanes[choice])
    lowest, highest = phase.lowest.fields[LEARNT_FIELDS], phase.highest.fields[LEARNT_FIELDS]
    values.fields[LEARNT_FIELDS] = min(max(USUAL_CAUTION, lowest), highest)
