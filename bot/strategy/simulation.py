"""Whole games between plans, played in slices so that they can be spread over frames."""

from bot.scripts.context import timer_of
from bot.scripts.family.plan import MAX_PLANS, Plan
from bot.scripts.family.playing import play_until, worth
from bot.scripts.family.staff import Staff
from engine.jit import entry, inline
from engine.kernels.copying import copy_world
from engine.kernels.regions import follow_piles
from engine.kernels.world import World, is_over
from engine.records import Array, Record, array

MAX_FIXTURES = 4096

_SLICE_FRAMES = 50
_STALL_FRAMES = 400
"""A game is called off when nobody has gained or lost anything for this long, plus a crossing."""
_FRAMES_PER_STEP = 10
_DECISIVE_LEAD = 0.65
_DECISIVE_GAIN = 0.3
"""A lead decides a game only if it is also this much above the lead at the start."""
_HASTE = 0.15
_HASTE_FRAMES = 1000
_OPEN_LEAD_WORTH = 0.55
_DRAWN_LEAD_WORTH = 0.15


class Fixture(Record):
    own_plan: int
    enemy_plan: int
    seat: int
    seed: int
    value: float
    """From 0 for a quick loss to 1 for a quick win."""


class Simulator(Record):
    horizon: int
    """Games are judged after this many frames at most."""
    fixture_count: int
    finished: int
    is_under_way: bool
    first_lead: float
    last_change: int
    last_worths: float
    fixtures: Array[Fixture] = array(Fixture, MAX_FIXTURES)
    plans: Array[Plan] = array(Plan, MAX_PLANS)


@entry
def simulate(simulator: Simulator, staff: Staff, root: World, world: World, slices: int) -> int:
    """Go on with the fixtures for that many slices. Return those left when all are finished."""
    follow_piles(staff.regions, world)
    for done in range(slices):
        if simulator.finished == simulator.fixture_count:
            return slices - done
        fixture = simulator.fixtures[simulator.finished]
        if not simulator.is_under_way:
            _kick_off(simulator, staff, root, world, fixture)
        own, enemy = simulator.plans[fixture.own_plan], simulator.plans[fixture.enemy_plan]
        staff.luck = fixture.seed
        play_until(world, staff, own, enemy, fixture.seat, world.time + _SLICE_FRAMES)
        if timer_of(staff.context).is_expired:
            break
        if _judge(simulator, staff, root, world, fixture):
            simulator.finished, simulator.is_under_way = simulator.finished + 1, False
    return 0


@inline
def _kick_off(
    simulator: Simulator, staff: Staff, root: World, world: World, fixture: Fixture
) -> None:
    copy_world(world, root)
    follow_piles(staff.regions, world)
    world.dice.state = fixture.seed
    simulator.is_under_way, simulator.last_change = True, world.time
    simulator.first_lead = _lead(worth(world, fixture.seat), worth(world, 1 - fixture.seat))


@inline
def _judge(simulator: Simulator, staff: Staff, root: World, world: World, fixture: Fixture) -> bool:
    """Give the fixture its value if the game has gone far enough."""
    own, enemy = worth(world, fixture.seat), worth(world, 1 - fixture.seat)
    lead, elapsed = _lead(own, enemy), world.time - root.time
    if own + enemy != simulator.last_worths:
        simulator.last_worths, simulator.last_change = own + enemy, world.time
    gain = lead - simulator.first_lead
    is_decided = abs(lead) > _DECISIVE_LEAD and abs(gain) > _DECISIVE_GAIN and gain * lead > 0
    patience = _STALL_FRAMES + _FRAMES_PER_STEP * (world.width + world.height)
    is_out_of_time = root.time < staff.frame_limit <= world.time
    if (is_over(world) or is_decided) and lead != 0:
        delay = _HASTE * elapsed / (elapsed + _HASTE_FRAMES)
        fixture.value = 1 - delay if lead > 0 else delay
    elif is_over(world) or is_out_of_time or world.time - simulator.last_change > patience:
        fixture.value = 0.5 + _DRAWN_LEAD_WORTH * lead
    elif elapsed >= simulator.horizon:
        fixture.value = 0.5 + _OPEN_LEAD_WORTH * max(min(lead, _DECISIVE_LEAD), -_DECISIVE_LEAD)
    else:
        return False
    return True


@inline
def _lead(own: float, enemy: float) -> float:
    return (own - enemy) / (abs(own) + abs(enemy) + 1e-9)
