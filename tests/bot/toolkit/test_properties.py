"""Whatever a script asks for, on any table and under fog, its orders are safe."""

import random
from collections import Counter

import pytest

from bot.scripts.catalog import Script
from bot.toolkit import Bot, Simulation
from engine.budget import Deadline
from engine.fog import view
from engine.game import Game
from engine.generator import generate_map
from engine.orders import Action, Order
from engine.table import builtin_table
from tests.bot.test_odd_worlds import odd_state


class Erratic(Bot):
    """Asks for things at random, also of units that it saw on earlier frames."""

    def __init__(self, seed):
        super().__init__(seed)
        self.rng, self.known = random.Random(seed), {}

    def play(self, me):
        rng, table = self.rng, me.state.table
        self.known |= {unit.id: unit for unit in me.state.units}
        known = list(self.known.values())
        own = [unit for unit in known if unit.player == me.player]
        enemies = [unit for unit in known if unit.player == 1 - me.player]
        units = rng.sample(own, rng.randint(0, len(own)))
        cell = rng.randint(-2, me.state.width + 1), rng.randint(-2, me.state.height + 1)
        place, name = rng.choice([cell, *known]), rng.choice(table.types).name
        buildings = [each for maker in table.types if maker.can_move for each in maker.produces]
        raw = Order(rng.choice(known).id, rng.choice(list(Action)), rng.randint(0, 4), name, *cell)
        wishes = [
            lambda: me.move(units, place),
            lambda: me.harvest(units, rng.choice([None, *me.piles])),
            lambda: me.attack(units, rng.choice([None, cell, *enemies])),
            lambda: me.delegate(units, rng.choice(list(Script))),
            lambda: me.stop(units[:1]),
            lambda: me.train(name, rng.choice([None, units])),
            lambda: buildings and me.build(rng.choice(buildings), rng.choice([None, place])),
            lambda: me.give(raw),
        ]
        stock = me.stock
        for wish in rng.choices(wishes, k=rng.choice([0, 0, 0, 1, 3])):
            wish()
        assert me.stock >= min(stock, 0)


def actions_in_a_safe_game(start, seed, frames, judges_by_sight):
    game, bots, actions = Game(start, seed), [Erratic(seed), Erratic(seed + 1)], Counter()
    while game.time < frames and not game.is_over:
        replies = []
        for seat, bot in enumerate(bots):
            seen = view(game.state(), seat) if seed % 2 else game.state()
            replies.append(orders := bot.act(seen, seat, Deadline(iterations=1)))
            judge = Game(seen) if judges_by_sight else game
            assert judge.vet(seat, orders) == (orders, []), seed
            actions.update(order.action for order in orders)
        game.step(*replies)
    return actions


def test_orders_are_safe_on_odd_tables():
    """A unit of these may not see the cell beside it, so only what is seen can be judged."""
    starts = {seed: odd_state(random.Random(seed)) for seed in range(60)}
    actions = (actions_in_a_safe_game(start, seed, 40, True) for seed, start in starts.items())
    assert set(sum(actions, Counter())) == set(Action)


@pytest.mark.parametrize("seed", range(6))
def test_orders_are_safe_in_the_true_game_on_the_usual_tables(seed):
    start = generate_map(8, 8 + seed, seed, builtin_table(1 + seed % 3, 1 + seed // 2))
    assert actions_in_a_safe_game(start, seed, 400, False)[Action.PRODUCE]


def test_a_simulations_orders_are_safe_and_its_values_in_range():
    given = 0
    for seed in range(40):
        rng = random.Random(seed)
        game = Simulation(odd_state(rng), seed)
        while game.time < 40 and not game.is_over:
            replies = [game.script_orders(seat, rng.choice(list(Script))) for seat in (0, 1)]
            for seat, orders in enumerate(replies):
                assert game.vet(seat, orders) == (orders, [])
                assert len(orders) == len(game.state().idle_units(seat))
                given += len(orders)
            values = game.playouts(0, 2, frames=20, script=rng.choice(list(Script)))
            assert all(-1 <= value <= 1 for value in values), seed
            game.issue([*replies[0], *replies[1]])
            game.advance_to_decision(40)
    assert given > 500
