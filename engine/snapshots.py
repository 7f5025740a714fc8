"""A world as a small array that never changes, and the shared worlds that it is restored into.

A `World` is large and slow to make. So a `Game` holds only a snapshot, and all games on one map
take turns in one world for each thread.
"""

import threading
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.compiled_state import CompiledState
from engine.compiler.jit import entry, inline
from engine.compiler.records import Array
from engine.kernels.advancing import advance, advance_to_decision
from engine.kernels.copying import clear_grid, copy_world
from engine.kernels.legality import Choices
from engine.kernels.world import WHEEL_BUCKETS, Side, TimingWheel, UnitRecord, World
from engine.state import State
from engine.table import Table

Snapshot = NDArray[np.int64]
"""For each part of a world that is in use: its first word, its length, and its words."""

_WORD = 8
_UNITS, _SIDES, _WHEEL = (World.offset_of(name) for name in ("units", "sides", "wheel"))
_UNIT_BYTES, _SIDE_BYTES = UnitRecord.DTYPE.itemsize, Side.DTYPE.itemsize
_SLOTS, _LINKS, _LINK_BYTES = Side.offset_of("slots"), TimingWheel.offset_of("links"), 2


class SharedWorld(threading.local):
    """Each thread that uses it has its own."""

    def __init__(self, terrain: State) -> None:
        self.terrain = terrain
        self.compiled = CompiledState(terrain)
        self.choices = Choices.new()
        self.holds: Snapshot | None = None
        """What the world equals. Whoever changes the world clears this first."""
        self._words = _words_of(self.compiled.world)
        self._buffer = _words_of(World.new())

    def __reduce__(self) -> tuple[Any, ...]:
        return shared_world, (self.terrain,)

    def save(self) -> Snapshot:
        buffer = self._buffer
        length = _save(self.compiled.world, self._words, buffer)
        snapshot: Snapshot = buffer[:length].copy()
        self.holds = snapshot
        return snapshot

    def restore(self, snapshot: Snapshot, origin: State) -> CompiledState:
        """`origin` is the state that the snapshot's game was loaded from."""
        compiled = self.compiled
        if self.holds is not snapshot:
            self.holds, compiled.origin = None, origin
            words: Any = snapshot
            _restore(compiled.world, self._words, words)
            self.holds = snapshot
        return compiled


def shared_world(state: State) -> SharedWorld:
    return _shared_world(state.table, state.width, state.height, state.terrain)


@lru_cache(maxsize=8)
def _shared_world(table: Table, width: int, height: int, terrain: str) -> SharedWorld:
    empty = State(table=table, width=width, height=height, terrain=terrain, stocks=(0, 0), units=())
    return SharedWorld(empty)


def _words_of(world: World) -> Any:
    return np.asarray(world).reshape(1).view(np.int64)


@entry
def run_to_decision(world: World, latest: int) -> None:
    advance(world, world.time + 1)
    advance_to_decision(world, latest)


@entry
def _save(world: World, words: Array[int], snapshot: Array[int]) -> int:
    """`words` is the world's own memory. Returns the snapshot's length."""
    end = _save_part(words, 0, _UNITS + world.slots_used * _UNIT_BYTES, snapshot, 0)
    for owner in range(3):
        size = _SLOTS + world.sides[owner].count * _WORD
        end = _save_part(words, _SIDES + owner * _SIDE_BYTES, size, snapshot, end)
    size = _LINKS + (WHEEL_BUCKETS + world.slots_used) * _LINK_BYTES
    return _save_part(words, _WHEEL, size, snapshot, end)


@inline
def _save_part(words: Array[int], offset: int, size: int, snapshot: Array[int], end: int) -> int:
    first, length = offset // _WORD, (size + _WORD - 1) // _WORD
    snapshot[end], snapshot[end + 1] = first, length
    for index in range(length):
        snapshot[end + 2 + index] = words[first + index]
    return end + 2 + length


@entry
def _restore(world: World, words: Array[int], snapshot: Array[int]) -> None:
    clear_grid(world)
    part = 0
    while part < len(snapshot):
        first, length = snapshot[part], snapshot[part + 1]
        for index in range(length):
            words[first + index] = snapshot[part + 2 + index]
        part += 2 + length
    copy_world(world, world)  # This draws the units on the grid.
