"""An agent that notes what it is told. Its waits, of 100 plus the frame, date each answer."""

import os
from pathlib import Path

import orjson

from engine.agent import Agent
from engine.orders import Order


class Spy(Agent):
    def __init__(self, notes):
        self._notes = Path(notes)

    def prepare(self, state, deadline):
        self._note("prepare", state, None, deadline)

    def act(self, state, player, deadline):
        self._note("act", state, player, deadline)
        Path("litter").touch()
        print("noise " * 10_000 if state.time == 1 else "")
        return [Order.wait(unit.id, 100 + state.time) for unit in state.idle_units(player)]

    def _note(self, call, state, player, deadline):
        note = {"call": call, "player": player, "units": len(state.units), "agent": id(self)}
        note |= {"seconds": deadline.seconds_left(), "iterations": deadline.iterations}
        note |= {"studies": os.environ.get("MICRORTS_BOT_STUDIES")}
        with self._notes.open("ab") as file:
            file.write(orjson.dumps(note | {"folder": str(Path.cwd())}) + b"\n")
