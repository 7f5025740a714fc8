"""`microrts-bot play`: an agent plays over TCP."""

import traceback
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Context, Option

from bot.cli import options
from bot.cli.game_options import GameOptions, with_game_options
from bot.files import user_path
from engine.errors import InputError, UserError
from protocol.sockets import Address

_SERVER_OPTIONS = {
    *("--opponent", "--map", "--seat", "--format", "--table", "--clash"),
    *("--frames", "--pregame", "--strict-time", "--patience", "--fog"),
}
_DEFAULT_OPPONENT = "light-rush"
_CONNECTION = "Connection"


@with_game_options
def play(
    context: Context,
    setup: GameOptions,
    agent: Annotated[
        str, Option(metavar="AGENT", help="A preset's name, a TOML file or py:FILE:CLASS.")
    ] = "a3n",
    overrides: options.Overrides = None,
    games: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Stop after N games.", show_default="1, or no limit"),
    ] = None,
    replays: options.Replays = Path("replays"),
    connect: Annotated[
        str | None,
        Option(metavar="HOST:PORT", help="Connect to a server.", rich_help_panel=_CONNECTION),
    ] = None,
    listen: Annotated[
        str | None,
        Option(
            metavar="[HOST:]PORT",
            help="Wait for the game to connect; microRTS's SocketAI uses port 9898.",
            rich_help_panel=_CONNECTION,
        ),
    ] = None,
    retry: Annotated[
        int,
        Option(
            metavar="SECONDS",
            min=0,
            max=86_400,
            help="How long --connect keeps trying.",
            rich_help_panel=_CONNECTION,
        ),
    ] = 10,
) -> None:
    """Play light-rush on the local server, or any server with --connect or --listen."""
    address = _address(context, connect, listen)
    with ExitStack() as resources:
        from bot.arena.local_server import local_server

        # Started before the slow imports, so that both processes load at once.
        server = None if address else resources.enter_context(local_server())

        from bot.agents import load_agent
        from bot.cli.client import Client
        from bot.cli.game_display import GameDisplay
        from protocol.timed_agent import AgentError

        limits = setup.budget, setup.iterations
        client = Client(
            factory=load_agent(agent, overrides or ()),
            seed=setup.first_seed,
            budget=options.budget_from(*limits) if any(limits) else None,
            display=GameDisplay(user_path(replays)),
        )
        try:
            if server:
                client.play_local(server, setup.job(_DEFAULT_OPPONENT), setup.seat, games or 1)
            elif address and listen:
                client.listen(address, games)
            elif address:
                client.connect(address, games, retry)
        except AgentError as failure:  # With --debug, no script plays on in the agent's place.
            traceback.print_exception(failure.error)
            raise UserError(f"the agent failed: {failure}") from None


def _address(context: Context, connect: str | None, listen: str | None) -> Address | None:
    if connect is not None and listen is not None:
        raise InputError("--connect and --listen exclude each other")
    text = listen if connect is None else connect
    if text is None:
        return None
    for option in context.command.params:
        source = context.get_parameter_source(option.name or "")
        if option.opts[0] in _SERVER_OPTIONS and source and source.name == "COMMANDLINE":
            raise InputError(
                f"{option.opts[0]} is for the local server; "
                "with --connect or --listen, the other side sets up the game"
            )
    return Address.parse(text)
