"""The program that a revision's Python runs: it answers calls on one of that revision's agents.

It imports the revision's packages in place of ours, so it may use only the names that all
revisions share. A request is a line of JSON, `[method, *arguments]`. A reply is `{"value": ...}`
or `{"error": ...}`. Between the two it does all its work, so that it never runs on another's time.
"""

import dataclasses
import gc
import json
import logging
import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any

import structlog

from bot.agents import load_agent
from engine.agent import Agent
from engine.budget import Deadline
from engine.orders import Order
from engine.state import State
from protocol import jsoncodec

# The conditions that protocol/interpreter.py gives an agent in our own process.
_SWITCH_SECONDS = 0.0002
_YOUNG_OBJECTS = 2000

_decode_table = cache(jsoncodec.decode_table)


class _Calls:
    _agent: Agent

    def load(self, spec: str, overrides: list[str]) -> None:
        self._factory = load_agent(spec, overrides)

    def warm_up(self) -> None:
        self._factory.warm_up()
        gc.collect()
        gc.freeze()
        gc.disable()

    def build(self, seed: int) -> None:
        self._agent = self._factory.build(seed)

    def use_table(self, table: str) -> None:
        self._table = _decode_table(table.encode())

    def prepare(self, state: str, seconds: float, iterations: int | None) -> None:
        seen = self._decode(state)
        self._agent.prepare(seen, Deadline(at=time.perf_counter() + seconds, iterations=iterations))

    def act(
        self, state: str, player: int, seconds: float, iterations: int | None
    ) -> tuple[list[Order], float]:
        """The orders as given, even illegal ones, and the seconds that they took."""
        seen = self._decode(state)
        start = time.perf_counter()
        deadline = Deadline(at=start + seconds, iterations=iterations)
        answer: Any = self._agent.act(seen, player, deadline)
        orders = list(answer) if isinstance(answer, Iterable) else [answer]
        for order in orders:
            if not isinstance(order, Order):
                raise TypeError(f"act must return a list of Order, but gave {order!r}")
        return orders, time.perf_counter() - start

    def thoughts(self) -> object:
        """No clock runs during this call, so it is also the moment to collect garbage."""
        if gc.get_count()[0] > _YOUNG_OBJECTS:
            gc.collect(0)
        return self._agent.thoughts()

    def close(self) -> None:
        self._agent.close()
        del self._agent
        gc.collect()

    def _decode(self, state: str) -> State:
        return jsoncodec.decode_state(state.encode(), self._table)


def _plain(value: Any) -> Any:
    """Thoughts and NumPy's numbers, as JSON data."""
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value.tolist()


def _reply(calls: _Calls, request: bytes) -> str:
    method, *arguments = json.loads(request)
    try:
        return json.dumps({"value": getattr(calls, method)(*arguments)}, default=_plain)
    except (Exception, SystemExit) as error:
        return json.dumps({"error": [type(error).__name__, str(error)]})


def main() -> None:
    # What the agent prints or reads must not be taken for a reply or a request.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.INFO))
    sys.setswitchinterval(_SWITCH_SECONDS)
    calls = _Calls()
    with replies:
        for request in requests:
            replies.write(_reply(calls, request).encode() + b"\n")
            replies.flush()


if __name__ == "__main__":
    with suppress(BrokenPipeError):  # The parent has gone.
        main()
