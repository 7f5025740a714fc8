"""Calls every kernel of the toolkit once."""

from bot.agents import compiling
from bot.toolkit.board import Board
from bot.toolkit.simulation import Simulation
from engine import game
from engine.budget import Deadline
from engine.maps import from_drawing


def warm_up() -> None:
    state = from_drawing("b . w . . W")
    base, worker, enemy = state.units
    with compiling("toolkit"):
        game.warm_up()
        board = Board(state, 0, seed=0)
        board.load(state, Deadline())
        board.production(base, "Worker")
        board.step(worker, (enemy.x, enemy.y), 1)
        board.nearest([enemy], (worker.x, worker.y))
        simulation = Simulation(state)
        simulation.random_orders(0)
        simulation.playouts(0, 1, frames=1)
