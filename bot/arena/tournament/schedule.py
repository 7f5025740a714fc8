"""Which games a tournament consists of. Everything here goes by name."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, count, islice, product
from typing import NamedTuple

import orjson

from bot.replay.output import slug

_SLUG_LENGTH = 24


class ScheduledGame(NamedTuple):
    """One game of the schedule. Rounds count from 1, and `players` are in seat order."""

    round: int
    map: str
    players: tuple[str, str]

    @property
    def swapped(self) -> "ScheduledGame":
        """The other game of its pair: the same map and seed, with the seats swapped."""
        return ScheduledGame(self.round, self.map, (self.players[1], self.players[0]))

    @property
    def file_stem(self) -> str:
        """Readable, safe in a path or a link, and unique even where names look alike."""
        place, first, second = (slug(name, _SLUG_LENGTH) for name in (self.map, *self.players))
        mark = _hash(self.map, self.players).hex()
        return f"{self.round:04}_{place}_{first}_vs_{second}_{mark}"


@dataclass(frozen=True, kw_only=True)
class Schedule:
    players: tuple[str, ...]
    against: tuple[str, ...] = ()
    """With any, a gauntlet: each player meets these and no one else."""
    maps: tuple[str, ...]
    seed: int = 0

    @property
    def everyone(self) -> tuple[str, ...]:
        return self.players + self.against

    @property
    def pairings(self) -> list[tuple[str, str]]:
        if self.against:
            return list(product(self.players, self.against))
        return list(combinations(self.players, 2))

    @property
    def games_per_round(self) -> int:
        return 2 * len(self.pairings) * len(self.maps)

    def pairs(self, rounds: int | None = None) -> Iterator[ScheduledGame]:
        """The first game of each pair, round by round, so that a run cut short is balanced."""
        pairings = self.pairings
        for number in islice(count(1), rounds):
            for name, pairing in product(self.maps, pairings):
                yield ScheduledGame(number, name, pairing)

    def games(self, rounds: int) -> Iterator[ScheduledGame]:
        for scheduled in self.pairs(rounds):
            yield scheduled
            yield scheduled.swapped

    def includes(self, scheduled: ScheduledGame) -> bool:
        """Whether some round has this game."""
        first, second = scheduled.players
        others = self.against or self.players
        meet = (first in self.players and second in others) or (
            second in self.players and first in others
        )
        return meet and first != second and scheduled.map in self.maps and scheduled.round >= 1

    def seed_of(self, scheduled: ScheduledGame) -> int:
        """The same for all games of a map in a round. It fits Java's `int` even when doubled."""
        return int.from_bytes(_hash(str(self.seed), scheduled.round, scheduled.map)) >> 2


def _hash(*parts: object) -> bytes:
    return hashlib.blake2b(orjson.dumps(parts), digest_size=4).digest()
