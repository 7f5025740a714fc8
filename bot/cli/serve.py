"""`microrts-bot serve`: a match server for anyone's socket bot."""

from pathlib import Path
from typing import Annotated

import structlog
from typer import Option

from bot.cli import options
from bot.cli.game_options import GameOptions, with_game_options
from bot.files import user_path
from protocol.sockets import UPSTREAM_PORT, Address, listen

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
    """Host games for bots that dial in: two of them, or one against --opponent."""
    from bot.arena.hosting import host
    from bot.cli.commentary import Commentary

    address = Address.parse(port)
    first = setup.fixture()
    commentary = Commentary(user_path(replays))
    with listen(address) as listener:
        log.info("loading the rules; the first start compiles them, which takes up to a minute")
        first.warm_up()
        for fixture in first.series(games):
            log.info(
                "listening", address=str(Address.of(listener)), bots=1 if first.opponent else 2
            )
            host(listener, fixture, commentary.follow)
