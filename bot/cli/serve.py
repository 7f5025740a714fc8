"""`microrts-bot serve`: a match server for anyone's socket bot."""

from pathlib import Path
from typing import Annotated

import structlog
from typer import Option

from bot.cli import options
from bot.cli.game_options import GameOptions, with_game_options
from bot.files import user_path
from protocol.sockets import UPSTREAM_PORT, Address, accept_bots, listen

log = structlog.get_logger()


@with_game_options
def serve(
    setup: GameOptions,
    port: Annotated[
        str,
        Option(metavar="[HOST:]PORT", help="Loopback unless a host is given; 0 for any free port."),
    ] = str(UPSTREAM_PORT),
    games: Annotated[int, Option(metavar="N", min=1, help="Stop after N games.")] = 1,
    replays: options.Replays = Path("replays"),
) -> None:
    """Host games for bots that connect: two of them, or one against --opponent."""
    from bot.arena.match import warm_up
    from bot.arena.seating import play_seated, seated
    from bot.cli.game_display import GameDisplay

    address = Address.parse(port)
    first = setup.job()
    display = GameDisplay(user_path(replays))
    with listen(address) as listener:
        log.info("loading the rules; the first start compiles them, which takes up to a minute")
        warm_up(first)
        for job in first.series(games):
            bots = 2 if setup.opponent is None else 1
            log.info("listening", address=str(Address.of(listener)), bots=bots)
            with seated(job, accept_bots(listener, job.terms.patience_s)) as seats:
                play_seated(job, seats, [display.observer(job.header())])
