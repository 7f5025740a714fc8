"""An agent that fills in all of its thoughts, for the viewer to show."""

import random

from engine.agent import Agent, Option, Thoughts
from engine.game import Game
from engine.orders import Action


class Weigher(Agent):
    """Plays at random, but would rather work or fight than walk or wait."""

    def __init__(self, seed=0):
        self._rng, self._thoughts = random.Random(seed), None

    def act(self, state, player, deadline):
        game = Game(state)
        tables = [self._weigh(game, unit) for unit in state.idle_units(player)]
        orders, _ = game.vet(player, [options[0].order for options in tables])
        self._thoughts = Thoughts(
            iterations=len(tables),
            value=self._rng.uniform(-1, 1),
            plan=f"plan {self._rng.randrange(2)}" if state.time % 40 == 0 else None,
            options=tuple(option for options in tables for option in options),
            expected=tuple(self._line(game, player, orders)) if tables else (),
        )
        return orders

    def thoughts(self):
        return self._thoughts

    def _weigh(self, game, unit):
        rng, legal = self._rng, game.legal_orders(unit.id)
        keenness = {Action.WAIT: 30, Action.MOVE: 60}
        visits = [rng.randrange(keenness.get(order.action, 200)) for order in legal]
        legal = [o._replace(parameter=8) if o.action == Action.WAIT else o for o in legal]
        pairs = zip(legal, visits, strict=True)
        options = [Option(*pair, rng.uniform(-3, 3), 1 / len(legal)) for pair in pairs]
        return sorted(options, key=lambda option: -option.visits)

    def _line(self, game, player, orders):
        game.issue(orders)
        yield from ((game.time, order) for order in orders)
        for _ in range(12):
            for seat in (player, 1 - player):
                for unit in game.state().idle_units(seat):
                    order = self._weigh(game, unit)[0].order
                    game.issue([order])
                    yield game.time, order
            game.advance()
