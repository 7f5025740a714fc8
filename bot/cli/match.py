"""`microrts-bot match`: one game between any two players."""

import sys
from contextlib import redirect_stdout
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import orjson
from typer import Argument, Option

from bot.cli import options
from bot.cli.game_options import EngineChoice, RuleOptions, with_game_options
from bot.files import user_path
from engine.errors import InputError, UserError

if TYPE_CHECKING:
    from bot.arena.job import GameJob, GameRecord

_Player = Annotated[str, Argument(metavar="PLAYER", help="See `microrts-bot agents`.")]
_Replay = Annotated[
    Path | None,
    Option(metavar="FILE", dir_okay=False, help="By default a new file in ./replays."),
]


@with_game_options
def match(
    setup: RuleOptions,
    first: _Player,
    second: _Player,
    engine: EngineChoice = None,
    replay: _Replay = None,
    force: Annotated[
        bool, Option("--force", help="Replace the --replay file if it exists.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Play one game. With --seed and --iterations, a game of built-in agents repeats exactly."""
    from bot.arena.job import GameJob
    from bot.arena.match import play, prepare
    from bot.arena.players import resolve_player
    from bot.cli.game_display import GameDisplay

    replay = replay and user_path(replay)
    if replay and replay.is_file() and replay.stat().st_size and not force:
        raise InputError(f"{replay} exists; choose another name, or replace it with --force")
    # The game's report must not end up in the JSON.
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        job = GameJob(
            players=(resolve_player(first, setup.microrts), resolve_player(second, setup.microrts)),
            map=setup.board(),
            terms=replace(setup.terms(), engine=engine),
            seed=setup.first_seed,
        )
        prepare(job)
        observer = GameDisplay(Path("replays")).observer(job.header(), replay)
        record = play(job, [observer])
    recorder = observer.recorder
    if as_json:
        summary = _summary(job, record, None if recorder.failure else recorder.path)
        print(orjson.dumps(summary).decode())
    if replay and recorder.failure:
        raise UserError(f"the replay {replay} is not whole: {recorder.failure}")


def _summary(job: "GameJob", record: "GameRecord", replay: Path | None) -> dict[str, object]:
    seats = zip(job.players, record.seats, strict=True)
    return asdict(record.result) | {
        "players": [{"name": player.name, **asdict(counts)} for player, counts in seats],
        "map": job.map.name,
        "engine": record.engine,
        "seed": job.seed,
        "replay": replay and str(replay),
        "seconds": round(record.seconds, 3),
        "digest": record.digest,
    }
