import random
from dataclasses import replace

import numpy as np
import pytest

from engine.compiled_state import CompiledState
from engine.game import Game
from engine.kernels import entries
from engine.kernels.tiles import LEAVING
from engine.kernels.world import cell_number
from engine.maps import from_drawing
from engine.orders import Action, Order
from engine.table import Table, builtin_table
from tests.engine.plain_rules import PlainGame

CROWDED = """
    $ w b . k . #
    w . w . l r .
    $ . h . . . .
    . . . . H . $
    . R L . W . W
    # . K . B W $
"""


def hasty(table):
    """Quick production and small piles, so that a short game sees every rule."""
    types = (replace(each, produce_time=each.produce_time // 10 * 3) for each in table.types)
    state = from_drawing(CROWDED, Table(tuple(types), table.clash_strategy), stocks=(12, 7))
    units = (unit._replace(resources=min(unit.resources, 2)) for unit in state.units)
    return replace(state, units=tuple(units))


def any_order(rng, game, unit):
    if rng.random() < 0.85:
        return rng.choice(game.legal_orders(unit.id))
    action = rng.choice(list(Action))
    if action == Action.ATTACK:
        return Order.attack(unit.id, rng.randint(-1, 7), rng.randint(-1, 6))
    product = rng.choice(["Worker", "Light", "Base"]) if action == Action.PRODUCE else None
    return Order(unit.id, action, rng.randint(-1, 4), product)


def random_orders(rng, game):
    """Mostly for idle units; now and then illegal, or for a busy unit."""
    state = game.state()
    units = state.idle_units(0) + state.idle_units(1)
    units += [unit for unit in state.units if unit.player >= 0 and rng.random() < 0.005]
    return [any_order(rng, game, unit) for unit in units]


@pytest.mark.parametrize("seed", range(16))
def test_kernels_agree_with_the_plain_rules(seed):
    rng, start = random.Random(seed), hasty(builtin_table(1 + seed % 2, (1, 3)[seed // 2 % 2]))
    game, plain = Game(start), PlainGame(start)
    while game.time < 400 and not game.is_over:
        orders = random_orders(rng, game)
        game.issue(orders)
        game.advance()
        for order in orders:
            plain.issue(order)
        plain.advance()
        assert game.state() == plain.state()
    assert plain.next_id > len(start.units)


@pytest.mark.parametrize("seed", range(4))
def test_exactly_the_cells_of_moving_units_are_marked_as_being_left(seed):
    rng, game = random.Random(seed), Game(hasty(builtin_table(2, 1 + seed % 3)))
    loaded = CompiledState(game.state())
    copy = loaded.spare_world()
    for _ in range(300):
        game.step(random_orders(rng, game), [])
        state, played = game.state(), game._compiled().world
        movers = [state.by_id[o.unit_id] for o, _ in state.underway if o.action == Action.MOVE]
        cells = sorted(cell_number(state.width, unit.x, unit.y) for unit in movers)
        loaded.load(state)
        entries.copy(copy, played)
        for world in (played, loaded.world, copy):
            assert np.flatnonzero(world.tiles[: world.cell_count] & LEAVING).tolist() == cells


@pytest.mark.parametrize("seed", range(4))
def test_listed_orders_are_exactly_the_legal_ones(seed):
    rng, game = random.Random(seed), Game(hasty(builtin_table()))
    for _ in range(60):
        game.step(random_orders(rng, game), [])
    plain = PlainGame(game.state())
    for unit in game.state().units_of(0) + game.state().units_of(1):
        hauls = (Action.MOVE, Action.HARVEST, Action.RETURN)
        candidates = [Order(unit.id, action, way) for action in hauls for way in range(4)]
        candidates += [
            Order.produce(unit.id, way, name) for name in plain.table.numbers for way in range(4)
        ]
        candidates += [Order.attack(unit.id, x, y) for x in range(7) for y in range(6)]
        legal = [*filter(plain.is_legal, candidates), Order.wait(unit.id, 10)]
        assert sorted(game.legal_orders(unit.id), key=repr) == sorted(legal, key=repr)


@pytest.mark.parametrize("seed", range(4))
def test_clones_go_on_alike_even_with_dice(seed):
    rng, game = random.Random(seed), Game(hasty(builtin_table(3, 2)), seed)
    for _ in range(10):
        twin = game.clone()
        for _ in range(20):
            orders = random_orders(rng, game)
            game.step(orders, [])
            twin.step(orders, [])
        assert twin.state() == game.state()


@pytest.mark.parametrize("seed", range(4))
def test_a_reloaded_state_goes_on_alike(seed):
    rng, game = random.Random(seed), Game(hasty(builtin_table()))
    reloaded = Game(game.state())
    for _ in range(200):
        reloaded.load(game.state())
        orders = random_orders(rng, game)
        game.step(orders, [])
        reloaded.step(orders, [])
        assert [unit[1:] for unit in reloaded.state().units] == [
            unit[1:] for unit in game.state().units
        ]


@pytest.mark.parametrize("seed", range(4))
def test_vetted_orders_are_never_cancelled(seed):
    rng, game = random.Random(seed), Game(hasty(builtin_table()))
    for frame in range(300):
        accepted, _ = game.vet(frame % 2, random_orders(rng, game))
        game.issue(accepted)
        underway = {each.order.unit_id: each.order for each in game.state().underway}
        assert all(underway[order.unit_id].action == order.action for order in accepted)
        game.advance()
        assert min(game.state().stocks) >= 0
