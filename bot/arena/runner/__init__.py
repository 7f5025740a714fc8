"""Maps a function over many jobs, in local processes or on a Dask cluster."""

from bot.arena.runner.cores import usable_cores
from bot.arena.runner.runner import Runner
from bot.arena.runner.worker import Failure

__all__ = ["Failure", "Runner", "usable_cores"]
