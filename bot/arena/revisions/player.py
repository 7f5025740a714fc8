"""An agent of another revision. It runs in a process of that revision's, kept between games."""

import json
import os
import subprocess
import threading
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from bot.agents import AgentFactory
from bot.arena.revisions.install import find_commit, install
from bot.processes import Child
from engine.agent import Agent, Thoughts
from engine.budget import Deadline
from engine.errors import InputError, SetupError, UserError
from engine.orders import Action, Order
from engine.state import State
from engine.table import Table
from protocol import jsoncodec

_DEFAULT_AGENT = "a3n"
_MOST_IDLE_PROCESSES = 8
_CHILD = Path(__file__).with_name("child.py")
_THOUGHTS: TypeAdapter[Thoughts | None] = TypeAdapter(Thoughts | None)


@dataclass(frozen=True, kw_only=True)
class RevisionFactory(AgentFactory):
    repository: Path
    commit: str
    agent: str
    overrides: tuple[str, ...]
    key: uuid.UUID = field(default_factory=uuid.uuid4, compare=False)
    """Names its process, so that two players of one revision each have a warm one."""

    @property
    def settings(self) -> dict[str, Any]:
        return {
            "kind": "git",
            "commit": self.commit,
            "agent": self.agent,
            "overrides": list(self.overrides),
        }

    def warm_up(self) -> None:
        _pool.end_hung(self)
        _pool.release(self._warm_process())

    def build(self, seed: int) -> Agent:
        return RevisionAgent(self._warm_process(), seed)

    def _warm_process(self) -> "_Process":
        process = _pool.acquire(self)
        if not process.is_warm:
            process.set_up("warm_up")
            process.is_warm = True
        return process


def load_revision(text: str, overrides: Sequence[str]) -> RevisionFactory:
    """`REV[:AGENT]`, installed, and checked by the revision itself."""
    revision, colon, agent = text.partition(":")
    agent = agent if colon else _DEFAULT_AGENT
    file = Path(agent.removeprefix("py:"))
    if file.anchor or ".." in file.parts or str(file).startswith("~"):
        raise InputError(f"git:{text}: name the agent's file from the top of the repository")
    repository, commit = find_commit(revision)
    factory = RevisionFactory(
        name=f"git:{text}",
        description=f"{agent} at commit {commit[:12]}",
        repository=repository,
        commit=commit,
        agent=agent,
        overrides=tuple(overrides),
    )
    _pool.release(_pool.acquire(factory))
    return factory


class RevisionAgent(Agent):
    """Passes on the time that is left, not the deadline, so that transport takes none of it."""

    def __init__(self, process: "_Process", seed: int) -> None:
        self.transport_ms = 0.0
        """How much of the last `act` was not the agent's own time."""
        self._process = process
        self._table: Table | None = None
        try:
            process.call("build", seed)
        except UserError:
            _pool.release(process)
            raise

    def prepare(self, state: State, deadline: Deadline) -> None:
        seconds = deadline.seconds_left()
        self._process.call("prepare", self._encode(state), seconds, deadline.iterations)

    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        start = time.perf_counter()
        rows, seconds = self._process.call(
            "act", self._encode(state), player, deadline.at - start, deadline.iterations
        )
        orders = [Order(unit_id, Action(action), *rest) for unit_id, action, *rest in rows]
        self.transport_ms = (time.perf_counter() - start - seconds) * 1e3
        return orders

    def thoughts(self) -> Thoughts | None:
        return _THOUGHTS.validate_python(self._process.call("thoughts"))

    def close(self) -> None:
        try:
            self._process.call("close")
        finally:
            _pool.release(self._process)

    def _encode(self, state: State) -> str:
        if state.table is not self._table and state.table != self._table:
            self._process.call("use_table", jsoncodec.encode_table(state.table).decode())
        self._table = state.table
        return jsoncodec.encode_state(state).decode()


class _RemoteError(UserError):
    """An exception in the revision's process."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(f"{kind}: {message}")
        self.kind, self.message = kind, message


class _Process:
    """Runs `child.py`, with a factory's agent loaded."""

    def __init__(self, factory: RevisionFactory) -> None:
        self.factory = factory
        self.is_warm = False
        self.in_call = threading.Lock()
        """A slow `thoughts` is left on its thread, and the next call must not get its reply."""
        installed = install(factory.repository, factory.commit)
        variables = {
            "PYTHONPATH": os.curdir,
            "MICRORTS_BOT_CACHE": str(installed.cache),
        }
        try:
            self.child = Child(
                [installed.python, "-P", "-u", _CHILD],
                grace=0,
                cwd=installed.source,
                env=os.environ | variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
        except OSError as error:
            raise SetupError(
                f"cannot run {installed.python}: {error.strerror}; "
                f"delete {installed.environment} to have it installed again"
            ) from error
        self.set_up("load", factory.agent, factory.overrides)

    def set_up(self, method: str, *arguments: object) -> None:
        """A call whose failure forfeits no game."""
        try:
            self.call(method, *arguments)
        except UserError as error:
            self.end()
            if isinstance(error, _RemoteError) and error.kind == InputError.__name__:
                raise InputError(f"{self.factory.name}: {error.message}") from None
            raise SetupError(f"{self.factory.name} cannot start: {error}") from None

    def call(self, method: str, *arguments: object) -> Any:
        requests, replies = self.child.stdin, self.child.stdout
        assert requests and replies
        line = b""
        with self.in_call, suppress(OSError, ValueError):  # It has died, or has been ended.
            requests.write(json.dumps([method, *arguments]).encode() + b"\n")
            requests.flush()
            line = replies.readline()
        if not line.endswith(b"\n"):
            raise UserError(f"its process ended with status {self.child.wait()}")
        reply = json.loads(line)
        if "error" in reply:
            raise _RemoteError(*reply["error"])
        return reply["value"]

    def end(self) -> None:
        with self.child:
            pass


class _Pool:
    """The revisions' processes that this process has started. Each plays one game at a time."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[_Process] = []
        """The one that has waited longest is first."""
        self._busy: set[_Process] = set()

    def acquire(self, factory: RevisionFactory) -> _Process:
        with self._lock:
            self._end([each for each in self._idle if each.child.poll() is not None])
            process = next((each for each in self._idle if each.factory.key == factory.key), None)
            if process:
                self._idle.remove(process)
        process = process or _Process(factory)
        with self._lock:
            self._busy.add(process)
        return process

    def release(self, process: _Process) -> None:
        with self._lock:
            if process in self._busy:
                self._busy.remove(process)
                self._idle.append(process)
                self._end(self._idle[:-_MOST_IDLE_PROCESSES])

    def end_hung(self, factory: RevisionFactory) -> None:
        """For the time between two games, when a call that is still open has been given up on."""
        with self._lock:
            own = (each for each in self._busy if each.factory.key == factory.key)
            self._end([each for each in own if each.in_call.locked()])

    def _end(self, ended: list[_Process]) -> None:
        self._idle = [each for each in self._idle if each not in ended]
        self._busy.difference_update(ended)
        for process in ended:
            process.end()


_pool = _Pool()
