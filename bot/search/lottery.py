"""The random way to pick unrestricted units: drawn once, and replaced only when they die."""

import random

from engine.state import State


class Lottery:
    def __init__(self, seed: int) -> None:
        self._dice = random.Random(seed)
        self._chosen: set[int] = set()

    def tickets(self, state: State, count: int) -> list[float]:
        """A key below 1 for each unit. Each player's `count` chosen units have the lowest."""
        for player in (0, 1):
            ids = [unit.id for unit in state.units_of(player)]
            others = [unit_id for unit_id in ids if unit_id not in self._chosen]
            vacancies = min(count, len(ids)) - (len(ids) - len(others))
            self._chosen.update(self._dice.sample(others, max(vacancies, 0)))
        return [-1.0 if unit.id in self._chosen else self._dice.random() for unit in state.units]
