"""Real conversations with microRTS drive a session."""

import pytest

from engine.budget import Budget
from engine.game import Game
from engine.orders import Action
from engine.table import builtin_table
from protocol.codec import codec_of
from tests.protocol.peers import Acting, Notes, bot_of, session_with
from tests.shared import DATA, needs_shared

# Each transcript's table, and whether it is played under fog.
TRANSCRIPTS = {
    "client-json-compressed": (2, False),
    "client-xml-compressed-fog": (3, True),
    "server-json-no-constants": (2, False),
    "server-xml-no-constants": (1, False),
    "standalone-xml-fog-utt1-player1": (1, True),
    "standalone-xml-utt2": (2, False),
    "tournament-json-fog-utt2-player1": (2, True),
    "tournament-json-handshake-only": (1, False),
    "tournament-json-utt1": (1, False),
    "tournament-json-utt2-to-the-end": (2, False),
    "tournament-xml-utt3": (3, False),
}
TERRAIN_9X7 = "000010000000010000000000000000000000000000000000010000000010001"


def requests_in(name):
    request = []
    for line in (DATA / "wire" / f"{name}.txt").read_bytes().splitlines()[1:]:
        if line.startswith(b"> "):
            request.append(line[2:])
        else:
            yield request
            request = []


def eager(state, player):
    game = Game(state)
    return [
        max(game.legal_orders(each.id), key=lambda order: order.action)
        for each in state.idle_units(player)
    ]


@needs_shared
@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_a_transcript_drives_a_session(name):
    version, is_fogged = TRANSCRIPTS[name]
    agent, notes, replies, winners = Acting(eager), Notes(), [], []
    with session_with(bot_of(agent, notes, budget=Budget(iterations=1))) as peer:
        assert peer.read().strip()
        for request in requests_in(name):
            reply = peer.ask(*request)
            if request[0].startswith(b"getAction"):
                replies.append(codec_of(request[1]).decode_orders(reply))
                continue
            assert reply == b"ack\n"
            if request[0] == b"utt":
                table = codec_of(request[1]).decode_table(request[1])
                assert table.types == builtin_table(version).types
            if request[0].startswith(b"gameOver"):
                winners.append(int(request[0].split()[1]))

    assert [result.winner for result in peer.outcome.result()] == winners
    assert [state.time for state in agent.states] == list(range(len(replies)))
    assert [start.fog for start in notes.starts] == [is_fogged] * len(winners)
    player = int("player1" in name)
    for state, orders, turns in zip(agent.states, replies, notes.turns, strict=True):
        assert (turns[player].orders, turns[player].fault) == (tuple(orders), None)
        assert {order.unit_id for order in orders} == {each.id for each in state.idle_units(player)}
        assert state.terrain == (TERRAIN_9X7 if state.width == 9 else "0" * 64)
    if winners:
        assert any(order.action != Action.WAIT for order in replies[0])
