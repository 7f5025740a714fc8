"""Short games between players given as on the command line."""

from bot.arena.job import GameJob, Terms
from bot.arena.maps import Map
from bot.arena.match import play
from bot.arena.players import resolve_player
from bot.replay.recorder import Recorder
from engine.budget import Budget
from engine.maps import from_drawing
from engine.table import builtin_table

TINY = """
    $ w . . . .
    . b . . . .
    . . . . . .
    . . . . B .
    . . . . W $
"""


def job(first, second, *, drawing=TINY, stocks=(5, 5), seed=0, **terms):
    # With no clock, a busy machine cannot make a script stand in for an agent.
    terms = Terms(**{"pregame_ms": 10, "budget": Budget(iterations=1)} | terms)
    state = from_drawing(drawing, builtin_table(terms.table), stocks)
    return GameJob(
        players=(resolve_player(first), resolve_player(second)),
        map=Map(name="tiny", state=state, frame_limit=600),
        terms=terms,
        seed=seed,
    )


def game(first, second, *, observers=(), replay=None, **options):
    game_job = job(first, second, **options)
    recorders = [Recorder(replay, game_job.header(), overwrite=True)] if replay else []
    return play(game_job, [*observers, *recorders])
