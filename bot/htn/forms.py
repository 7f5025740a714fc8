"""The form of each task's evaluation: which terms it has, how they count, and where units head."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from bot.search.objective import PER_BOTH, PER_OWN, SUMMED, Objective, Term
from engine.compiler.records import as_numpy


class Heading(Enum):
    """Where the closeness term draws the units of each base."""

    ECONOMY = auto()
    """Empty workers to the nearest pile, all others to the base."""
    INTRUDER = auto()
    """To the mobile enemy nearest the base."""
    STRONGHOLD = auto()
    """To the enemy building nearest the base, else to the nearest enemy."""


@dataclass(frozen=True, kw_only=True)
class Form:
    """`Objective` explains the fields that it shares with this."""

    terms: tuple[Term, ...]
    heading: Heading
    counting: int = SUMMED
    is_building: bool = False
    workers_only: bool = False

    def write(self, objective: Objective, weights: Sequence[float]) -> None:
        """Enemy terms count against us. The offset makes up for them, as rewards are discounted."""
        objective.counting = self.counting
        objective.is_building, objective.workers_only = self.is_building, self.workers_only
        objective.offset = sum(term.is_enemy for term in self.terms) / len(self.terms)
        signed = as_numpy(objective.weights)
        signed[:] = 0
        for term, weight in zip(self.terms, weights, strict=True):
            signed[term] = (-weight if term.is_enemy else weight) / len(self.terms)


_ALL_BUT_CARRIED = tuple(term for term in Term if term != Term.CARRIED)

COLLECTING = Form(
    terms=(
        Term.STOCK,
        Term.CARRIED,
        Term.OWN_BASE,
        Term.OWN_BARRACKS,
        Term.OWN_WORKER,
        Term.ENEMY_WORKER,
        Term.CLOSENESS,
    ),
    heading=Heading.ECONOMY,
    counting=PER_OWN,
    workers_only=True,
)
BUILDING = Form(terms=tuple(Term), heading=Heading.ECONOMY, counting=PER_BOTH, is_building=True)
PREVENTING = Form(terms=_ALL_BUT_CARRIED, heading=Heading.INTRUDER)
ATTACKING = Form(terms=_ALL_BUT_CARRIED, heading=Heading.STRONGHOLD)
