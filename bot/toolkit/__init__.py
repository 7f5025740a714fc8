"""What your own agent builds on: `Bot` for scripts, and `Simulation` for searches.

Importing it compiles its kernels or loads them from the cache, so that no frame waits for them.
"""

from bot.toolkit.agent import Bot
from bot.toolkit.commander import Commander
from bot.toolkit.simulation import Simulation
from bot.toolkit.warm_up import warm_up

__all__ = ["Bot", "Commander", "Simulation"]

warm_up()
