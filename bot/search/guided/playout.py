"""One scripted playout, with some units' first orders overruled."""

from bot.scripts.context import issue_given
from bot.scripts.family.playing import play_until, worth
from bot.scripts.family.staff import Staff
from bot.scripts.family.turn import take_turn
from bot.search.guided.skirmish import Skirmish
from bot.search.terms import task_value
from engine.jit import inline, kernel
from engine.kernels.copying import copy_world
from engine.kernels.legality import fits
from engine.kernels.regions import follow_piles
from engine.kernels.starting import start
from engine.kernels.world import NONE, World

_CHECKPOINTS = 2
_RESOURCES_PER_TASK_VALUE = 50
"""Makes a unit of middling weight in a task's evaluation count for about its price."""
_FIRST_TURN_LUCK = 2**50 + 1


@kernel
def play_heat(skirmish: Skirmish, staff: Staff, root: World, world: World) -> float:
    """The player's lead in resources, averaged over the playout's checkpoints."""
    player, seed = skirmish.player, skirmish.seeds[skirmish.heat]
    own, enemy = skirmish.own_plan, skirmish.enemy_plans[skirmish.enemy_of_heat[skirmish.heat]]
    copy_world(world, root)
    follow_piles(staff.regions, world)
    staff.context.orders.count = 0
    staff.luck = world.dice.state = seed
    take_turn(world, staff, enemy, 1 - player)
    take_own_turn(skirmish, staff, world)
    issue_given(world, staff.context.orders)
    lead = 0.0
    for checkpoint in range(1, _CHECKPOINTS + 1):
        frame = root.time + skirmish.playout_frames * checkpoint // _CHECKPOINTS
        play_until(world, staff, own, enemy, player, frame)
        lead += _lead(skirmish, staff, world)
    return lead / _CHECKPOINTS


@inline
def _lead(skirmish: Skirmish, staff: Staff, world: World) -> float:
    player, objective = skirmish.player, skirmish.objective
    material = worth(world, player) - worth(world, 1 - player)
    if objective.share == 0:
        return material
    terms = task_value(world, objective, staff.context.paths.distances, player)
    return material + objective.share * (_RESOURCES_PER_TASK_VALUE * terms - material)


@inline
def take_own_turn(skirmish: Skirmish, staff: Staff, world: World) -> None:
    """Start the chosen orders, and let the plan give the rest round them, the same every time."""
    for index in range(skirmish.unit_count):
        unit = skirmish.units[index]
        if unit.chosen != NONE and fits(world, world.pieces[unit.slot], unit.chosen):
            start(world, world.pieces[unit.slot], unit.chosen)
    luck, staff.luck = staff.luck, _FIRST_TURN_LUCK
    take_turn(world, staff, skirmish.own_plan, skirmish.player)
    staff.luck = luck
