"""The classic scripts by name and by number. Kernels choose a script by its number."""

from enum import StrEnum

from bot.scripts.biased import biased_order
from bot.scripts.combat import cluster, kite, no_overkill
from bot.scripts.context import Context
from bot.scripts.rushes import rush
from engine.jit import kernel
from engine.kernels.world import NONE, Piece, World, cell_at, kind_of, member


class Script(StrEnum):
    WORKER_RUSH = "worker-rush"
    LIGHT_RUSH = "light-rush"
    HEAVY_RUSH = "heavy-rush"
    RANGED_RUSH = "ranged-rush"
    NOKAV = "nokav"
    KITER = "kiter"
    CLUSTER = "cluster"
    RANDOM = "random"

    @property
    def number(self) -> int:
        return list(Script).index(self)


SCRIPT_COUNT = len(Script)
WORKER_RUSH, LIGHT_RUSH, HEAVY_RUSH, RANGED_RUSH, NOKAV, KITER, CLUSTER, RANDOM = range(
    SCRIPT_COUNT
)


@kernel
def script_order(world: World, context: Context, piece: Piece, script: int) -> int:
    """An order that is legal and fits. `take_census` must have run for the piece's owner."""
    if script == NOKAV:
        return no_overkill(world, context, piece)
    if script == KITER:
        return kite(world, context, piece)
    if script == CLUSTER:
        return cluster(world, context, piece)
    if script == RANDOM:
        return biased_order(world, piece, context.dice)
    roles = context.roles
    return rush(world, context, piece, (NONE, roles.light, roles.heavy, roles.ranged)[script])


@kernel
def take_census(world: World, context: Context, player: int) -> None:
    census, side, enemies = context.census, world.sides[player], world.sides[1 - player]
    census.depots = census.barracks = census.workers = 0
    census.first_worker = census.second_worker = NONE
    mobile = total_x = total_y = 0
    for index in range(side.count):
        piece = member(world, side, index)
        kind = kind_of(world, piece)
        census.depots += kind.is_stockpile
        census.barracks += piece.kind == context.roles.barracks
        if kind.can_harvest:
            census.workers += 1
            if census.workers == 1:
                census.first_worker = piece.slot
            elif census.workers == 2:
                census.second_worker = piece.slot
        if kind.can_move:
            mobile, total_x, total_y = mobile + 1, total_x + piece.x, total_y + piece.y
    census.centre = cell_at(world, total_x // max(mobile, 1), total_y // max(mobile, 1))
    for index in range(enemies.count):
        census.doomed_by[enemies.slots[index]] = 0
