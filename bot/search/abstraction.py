"""A node's local bandits: every legal order for unrestricted units, scripts' for the others."""

from bot.scripts.basics import rest
from bot.scripts.catalog import SCRIPT_COUNT, count_units, script_order
from bot.scripts.context import Context, must_end_turn
from bot.search.objective import Objective
from bot.search.selection import UnitKeys, is_unrestricted, rank_units
from bot.search.settings import Parameters
from bot.search.tree import Node, Tree, has_room_for_bandit
from engine.compiler.jit import inline, kernel
from engine.compiler.records import Array, Record, array
from engine.kernels.legality import Choices, list_legal_orders, offer
from engine.kernels.rng import Rng
from engine.kernels.world import IDLE, UnitRecord, World, member
from engine.limits import MAX_UNITS


class Search(Record):
    """All that one thread of the search owns, apart from its two worlds."""

    player: int
    rng: Rng
    parameters: Parameters
    objective: Objective
    unit_keys: UnitKeys
    choices: Choices
    drawing_order: Array[int] = array(int, MAX_UNITS)
    context: Context
    tree: Tree


@kernel
def open_node(search: Search, world: World, node: Node) -> bool:
    """Give the node a bandit for each idle unit of the player to move. False if pools are full."""
    tree, parameters = search.tree, search.parameters
    player = search.player if world.sides[search.player].idle > 0 else 1 - search.player
    side, first_bandit = world.sides[player], tree.bandit_count
    rank_units(world, parameters, search.unit_keys, player)
    search.context.authors_rushes = parameters.abstraction.authors_rushes
    count_units(world, search.context, player)
    for index in range(side.count):
        unit = member(world, side, index)
        if unit.action != IDLE:
            continue
        if must_end_turn(world, search.context, tree.bandit_count - first_bandit):
            break
        if not has_room_for_bandit(tree):
            return False
        if is_unrestricted(world, parameters, search.unit_keys, player, index):
            list_legal_orders(world, unit, search.choices)
        else:
            _list_proposals(search, world, unit)
        _add_bandit(tree, unit, search.choices)
    node.player, node.first_bandit = player, first_bandit
    node.bandit_count = tree.bandit_count - first_bandit
    return True


@inline
def _list_proposals(search: Search, world: World, unit: UnitRecord) -> None:
    search.choices.count = 0
    scripts = search.parameters.scripts_of_type[unit.type]
    for script in range(SCRIPT_COUNT):
        if scripts >> script & 1:
            _offer_once(search.choices, script_order(world, search.context, unit, script))


@inline
def _offer_once(choices: Choices, order: int) -> None:
    for index in range(choices.count):
        if choices.orders[index] == order:
            return
    offer(choices, order)


@inline
def _add_bandit(tree: Tree, unit: UnitRecord, choices: Choices) -> None:
    bandit = tree.bandits[tree.bandit_count]
    bandit.first_arm, bandit.arm_count = tree.arm_count, choices.count
    tree.bandit_count += 1
    for index in range(choices.count + 1):
        arm = tree.arms[tree.arm_count + index]
        arm.slot, arm.visits, arm.total = unit.slot, 0, 0.0
        arm.order = choices.orders[index] if index < choices.count else rest()
    tree.arm_count += choices.count + 1
