"""A hashed timing wheel: orders under way by their due frame, so that nothing scans for them.

The wheel wraps round: a bucket's list may also hold orders due a whole number of turns later.
Each list is oldest first, the order in which the rules carry them out.
"""

import numpy as np

from engine.compiler.jit import inline, kernel
from engine.compiler.records import widen
from engine.kernels.world import NONE, WHEEL_BUCKETS, UnitRecord, World

_PEEK_BUCKETS = 8
_PEEK_MASK = 2**_PEEK_BUCKETS - 1
_FIRST_USED_BUCKET = np.array(
    [
        _PEEK_BUCKETS,
        *((buckets & -buckets).bit_length() - 1 for buckets in range(1, 2**_PEEK_BUCKETS)),
    ],
    np.int8,
)


@inline
def schedule(world: World, unit: UnitRecord) -> None:
    """File the newest order."""
    wheel, bucket = world.wheel, _bucket_of(unit.due)
    wheel.links[wheel.last_link[bucket]] = unit.slot
    wheel.last_link[bucket] = _link_after(unit.slot)
    wheel.links[_link_after(unit.slot)] = NONE
    wheel.used_buckets |= 1 << bucket


@kernel
def schedule_in_sequence(world: World, unit: UnitRecord) -> None:
    """File an order that replaces another, and so inherits its rank."""
    slot = take_bucket(world, unit.due)
    while slot != NONE and world.units[slot].sequence < unit.sequence:
        slot = _schedule_again(world, slot)
    schedule(world, unit)
    while slot != NONE:
        slot = _schedule_again(world, slot)


@kernel
def unschedule(world: World, unit: UnitRecord) -> None:
    slot = take_bucket(world, unit.due)
    while slot != NONE:
        slot = following(world, slot) if slot == unit.slot else _schedule_again(world, slot)


@inline
def next_scheduled_frame(world: World) -> int:
    """The next frame on which an order may be due, or one a few frames on if that comes first."""
    first, used = _bucket_of(world.time + 1), world.wheel.used_buckets
    ahead = used >> first | (used & _PEEK_MASK) << (WHEEL_BUCKETS - first)
    return world.time + 1 + widen(_FIRST_USED_BUCKET[ahead & _PEEK_MASK])


@inline
def take_bucket(world: World, frame: int) -> int:
    """Empty a frame's bucket and return the first slot of its list."""
    wheel, bucket = world.wheel, _bucket_of(frame)
    first = widen(wheel.links[bucket])
    wheel.links[bucket], wheel.last_link[bucket] = NONE, bucket
    wheel.used_buckets &= ~(1 << bucket)
    return first


@inline
def following(world: World, slot: int) -> int:
    """The next slot of the list. Read it before scheduling this one again."""
    return widen(world.wheel.links[_link_after(slot)])


@inline
def clear_wheel(world: World) -> None:
    for bucket in range(WHEEL_BUCKETS):
        take_bucket(world, bucket)


@inline
def _bucket_of(frame: int) -> int:
    return frame & (WHEEL_BUCKETS - 1)


@inline
def _link_after(slot: int) -> int:
    return WHEEL_BUCKETS + slot


@inline
def _schedule_again(world: World, slot: int) -> int:
    after = following(world, slot)
    schedule(world, world.units[slot])
    return after
