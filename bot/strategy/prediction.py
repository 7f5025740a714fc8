"""What each of many plans would order now."""

from bot.scripts.context import timer_of
from bot.scripts.family.staff import Staff
from bot.scripts.family.turn import take_turn
from bot.strategy.simulation import Simulator
from engine.jit import entry
from engine.kernels.regions import follow_piles
from engine.kernels.world import World
from engine.records import Array


@entry
def predict(
    simulator: Simulator, staff: Staff, world: World, player: int, table: Array[int]
) -> bool:
    """Fill the table with a row for each of the first plans: an order for each idle piece.

    False if the time ran out.
    """
    orders, idle = staff.context.orders, world.sides[player].idle
    follow_piles(staff.regions, world)
    for plan in range(len(table) // idle):
        orders.count = 0
        take_turn(world, staff, simulator.plans[plan], player)
        if timer_of(staff.context).is_expired:
            return False
        for index in range(idle):
            table[plan * idle + index] = orders.given[index].order
    return True
