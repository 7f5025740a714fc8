"""What a worker means to do: build, harvest, dig or join the militia."""

from bot.scripts.family.building import build_intent, choose_project
from bot.scripts.family.features import Intent
from bot.scripts.family.fighting import hold
from bot.scripts.family.harvesting import assign_crews, harvest_intent, is_harvester
from bot.scripts.family.plan import AT_ONCE, WITH_ARMY, Strategy
from bot.scripts.family.staff import NO_WAY, Staff
from engine.jit import inline, kernel
from engine.kernels.world import NONE, Piece, World

_SAFE_TO_BUILD = 3


@inline
def work_intent(world: World, staff: Staff, strategy: Strategy, worker: Piece, home: int) -> Intent:
    """Its order is `NONE` for a worker that is to fight."""
    sight, briefing = staff.sight, staff.briefing
    plan_economy(world, staff, strategy)
    if worker.slot == briefing.builder and sight.armed_distance >= _SAFE_TO_BUILD:
        intent = build_intent(world, staff, strategy, worker)
        if intent.order != NONE:
            return intent
    is_walled_off = sight.target == NONE
    if sight.armed_distance <= strategy.alarm_radius:
        return Intent(NONE, NONE)
    if not (is_walled_off or _has_errand(world, staff, worker, home)):
        return Intent(NONE, NONE)
    if home == NONE and worker.resources > 0 and briefing.bases_rising > 0:
        return Intent(hold(world, sight), NONE)
    wants_out = strategy.digs != 0 or (briefing.is_attacking and briefing.soldiers > 0)
    digs = is_walled_off and wants_out and sight.foe_distance < NO_WAY
    return harvest_intent(world, staff, worker, home, digs)


@inline
def _has_errand(world: World, staff: Staff, worker: Piece, home: int) -> bool:
    if home == NONE:
        return staff.briefing.bases_rising > 0
    return (worker.resources > 0 and staff.briefing.harvesters_wanted == 0) or is_harvester(
        world, staff, worker
    )


@inline
def militia_attacks(staff: Staff, strategy: Strategy) -> bool:
    briefing, stance = staff.briefing, strategy.militia_stance
    return (
        stance == AT_ONCE
        or briefing.is_desperate
        or (stance == WITH_ARMY and briefing.is_attacking)
    )


@kernel
def plan_economy(world: World, staff: Staff, strategy: Strategy) -> None:
    if not staff.briefing.has_economy:
        staff.briefing.has_economy = True
        assign_crews(world, staff, strategy)
        choose_project(world, staff, strategy)
