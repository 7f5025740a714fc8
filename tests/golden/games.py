"""Golden games: each preset's orders at a fixed number of iterations, hashed frame by frame.

After a change that is meant to alter play, renew them with `python -m tests.golden.games`.
"""

import base64
import hashlib
import json
from pathlib import Path
from typing import NamedTuple

from bot.agents import load_agent, preset_names
from bot.arena.maps import resolve_map
from engine import fog
from engine.budget import Deadline
from engine.game import Game
from engine.table import builtin_table

STORED = Path(__file__).with_name("games.json")
CHARACTERS_PER_FRAME = 2


class Setting(NamedTuple):
    map: str
    opponent: str
    seat: int
    frames: int
    table: int = 2
    fog: bool = False
    iterations: int = 30


SETTINGS = {
    "small": Setting("duel8x8", "worker-rush", 0, 500),
    "battle with dice": Setting("skirmish10x10", "ranged-rush", 1, 200, table=3),
    "walls of piles": Setting("random:16x16:1:resource-walls", "heavy-rush", 1, 900, table=1),
    "fog": Setting("meadow12x12", "light-rush", 0, 600, fog=True),
    "large": Setting("random:40x40:2:walled", "light-rush", 0, 900, iterations=8),
}


def play(preset, setting):
    """A few characters for each frame. The hash runs on, so a difference never goes unseen."""
    start = resolve_map(setting.map, builtin_table(setting.table)).state
    game, digest, marks = Game(start, seed=1), hashlib.sha256(), []
    names = (preset, setting.opponent) if setting.seat == 0 else (setting.opponent, preset)
    agents = [load_agent(name).build(seat) for seat, name in enumerate(names)]
    deadline = Deadline(iterations=setting.iterations)
    for agent in agents:
        agent.prepare(start, deadline)
    while game.time < setting.frames and not game.is_over:
        state = game.state()
        replies = [
            agent.act(fog.view(state, seat) if setting.fog else state, seat, deadline)
            for seat, agent in enumerate(agents)
        ]
        for order in replies[setting.seat]:
            fields = order.unit_id, int(order.action), int(order.parameter), order.x, order.y
            digest.update(f"{game.time} {fields} {order.product}".encode())
        marks.append(base64.b64encode(digest.digest()).decode()[:CHARACTERS_PER_FRAME])
        game.step(*replies)
    for agent in agents:
        agent.close()
    return "".join(marks)


def first_difference(played, stored):
    """The frame, or `None`."""
    if played == stored:
        return None
    pairs = enumerate(zip(played + "?", stored + "!", strict=False))
    return next(index for index, (one, other) in pairs if one != other) // CHARACTERS_PER_FRAME


if __name__ == "__main__":
    games = {
        preset: {name: play(preset, setting) for name, setting in SETTINGS.items()}
        for preset in preset_names()
    }
    STORED.write_text(json.dumps(games, indent=1) + "\n")
