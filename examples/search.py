"""Monte Carlo search: a bandit chooses among joint orders by their random playouts.

microrts-bot match py:examples/search.py:MonteCarlo random --map duel8x8
"""

import math
from dataclasses import dataclass

from bot.toolkit import Simulation
from engine.agent import Agent, Thoughts
from engine.budget import Deadline
from engine.orders import Order
from engine.state import State

BATCH = 25
SCRIPTS = ["worker-rush", "light-rush", "ranged-rush"]


@dataclass
class Arm:
    orders: list[Order]
    after: Simulation
    total: float = 0.0
    playouts: int = 0

    def upper_bound(self) -> float:
        if self.playouts == 0:
            return math.inf
        return self.total / self.playouts + 0.3 / math.sqrt(self.playouts)


class MonteCarlo(Agent):
    def __init__(self, seed: int = 0, samples: int = 8, frames: int = 100) -> None:
        """Set the size of the search.

        samples: How many random joint orders compete with those of the scripts.
        frames: The length of a playout.
        """
        self.seed, self.samples, self.frames = seed, samples, frames
        self.playouts = 0

    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        self.playouts = 0
        if not state.idle_units(player):
            return []
        root = Simulation(state, self.seed)
        choices = [root.script_orders(player, script) for script in SCRIPTS]
        choices += [root.random_orders(player) for _ in range(self.samples)]
        arms = [Arm(list(orders), root.clone()) for orders in dict.fromkeys(map(tuple, choices))]
        for arm in arms:
            arm.after.issue(arm.orders)
        while deadline.seconds_left() > 0 and self.playouts < (deadline.iterations or math.inf):
            arm = max(arms, key=Arm.upper_bound)
            arm.total += arm.after.playouts(player, BATCH, frames=self.frames).sum()
            arm.playouts += BATCH
            self.playouts += BATCH
        return max(arms, key=lambda arm: arm.playouts).orders

    def thoughts(self) -> Thoughts:
        return Thoughts(iterations=self.playouts)
