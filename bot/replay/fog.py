"""A recorded game as one side knew it: the one filter behind all that is shown under fog."""

from collections.abc import Iterator
from dataclasses import replace

from bot.replay.format import REMOTE, Header, Participant
from bot.replay.model import Frame, Replay
from engine import fog
from engine.outcome import Reason, Result, Turn


def seen_by(replay: Replay, player: int) -> Replay:
    """What the player would have recorded as the client of a game with fog."""

    def frames() -> Iterator[Frame]:
        return (seen_frame(frame, player) for frame in replay.frames())

    return Replay(
        path=replay.path,
        header=_seen_header(replay.header, player),
        start=fog.view(replay.start, player),
        last_frame=replay.last_frame,
        result=replay.result and _seen_result(replay.result),
        frames=frames,
    )


def seen_frame(frame: Frame, player: int) -> Frame:
    """The player has a turn on every frame, if only an empty one: that tells whose view it is."""
    return Frame(fog.view(frame.state, player), {player: frame.turns.get(player, Turn(orders=()))})


def _seen_header(header: Header, player: int) -> Header:
    own, enemy = header.players[player], Participant(name=header.players[1 - player].name)
    players = (own, enemy) if player == 0 else (enemy, own)
    return Header(players=players, engine=REMOTE, map_name=header.map_name, fog=True, started=None)


def _seen_result(result: Result) -> Result:
    reason = result.reason if result.reason == Reason.BROKEN_OFF else Reason.UNTOLD
    return replace(result, reason=reason, detail="")
