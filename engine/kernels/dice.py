"""Seeded random numbers: multiply-with-carry, which never overflows 63 bits."""

import hashlib

from engine.jit import inline
from engine.records import Record

_MULTIPLIER = 2083801278
_LOW_BITS = 2**32 - 1


class Dice(Record):
    state: int


def seed_dice(dice: Dice, *seed: object) -> None:
    """Start an independent stream for each distinct seed."""
    digest = hashlib.blake2b(repr(seed).encode(), digest_size=7).digest()
    dice.state = int.from_bytes(digest) + 1


@inline
def random_bits(dice: Dice) -> int:
    """32 random bits."""
    dice.state = _MULTIPLIER * (dice.state & _LOW_BITS) + (dice.state >> 32)
    return dice.state & _LOW_BITS


@inline
def below(dice: Dice, bound: int) -> int:
    """From 0 to `bound - 1`, for a bound of at most 2**31."""
    return (random_bits(dice) * bound) >> 32


@inline
def uniform(dice: Dice) -> float:
    """From 0 to just below 1."""
    return random_bits(dice) / (_LOW_BITS + 1)


@inline
def chance(dice: Dice, probability: float) -> bool:
    return random_bits(dice) < probability * (_LOW_BITS + 1)


@inline
def random_seed(dice: Dice) -> int:
    """A state for other dice."""
    high = random_bits(dice) >> 4
    return (high << 32 | random_bits(dice)) + 1
