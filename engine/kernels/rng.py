"""Seeded random numbers: multiply-with-carry, which never overflows 63 bits."""

import hashlib

from engine.compiler.jit import inline
from engine.compiler.records import Record

_MULTIPLIER = 2083801278
_LOW_BITS = 2**32 - 1


class Rng(Record):
    state: int


def seed_rng(rng: Rng, *seed: object) -> None:
    """Start an independent stream for each distinct seed."""
    digest = hashlib.blake2b(repr(seed).encode(), digest_size=7).digest()
    rng.state = int.from_bytes(digest) + 1


@inline
def random_bits(rng: Rng) -> int:
    """32 random bits."""
    rng.state = _MULTIPLIER * (rng.state & _LOW_BITS) + (rng.state >> 32)
    return rng.state & _LOW_BITS


@inline
def below(rng: Rng, bound: int) -> int:
    """From 0 to `bound - 1`, for a bound of at most 2**31."""
    return (random_bits(rng) * bound) >> 32


@inline
def uniform(rng: Rng) -> float:
    """From 0 to just below 1."""
    return random_bits(rng) / (_LOW_BITS + 1)


@inline
def chance(rng: Rng, probability: float) -> bool:
    return random_bits(rng) < probability * (_LOW_BITS + 1)


@inline
def random_seed(rng: Rng) -> int:
    """Draw a state with which to start another RNG."""
    high = random_bits(rng) >> 4
    return (high << 32 | random_bits(rng)) + 1
