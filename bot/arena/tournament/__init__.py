"""Tournaments: who plays whom, the results that are kept, and what can be concluded from them."""

from bot.arena.tournament.results import read_results
from bot.arena.tournament.run import RunOptions, run_tournament
from bot.arena.tournament.sprt import Sprt, Verdict
from bot.arena.tournament.summary import Summary, summarise
from bot.arena.tournament.tournament import Tournament

__all__ = [
    "RunOptions",
    "Sprt",
    "Summary",
    "Tournament",
    "Verdict",
    "read_results",
    "run_tournament",
    "summarise",
]
