"""Maps a function over many jobs, in local processes or on a Dask cluster."""

from bot.arena.runner.cores import usable_cores
from bot.arena.runner.runner import Runner
from bot.arena.runner.worker import Failure, retire_worker

__all__ = ["Failure", "Runner", "retire_worker", "usable_cores"]
