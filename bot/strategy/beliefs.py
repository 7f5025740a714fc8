"""A plausible full state under fog: what is seen, and what was last seen elsewhere."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engine.compiled_state import regions_of
from engine.fog import visible_cells
from engine.state import NEUTRAL, State, Unit

_WALL = 0
_FRAMES_PER_STEP = 10
"""In choosing where to scout, a step of walking outweighs this many frames of not having looked."""


class Beliefs:
    """Fog is never announced. It is assumed until a state shows something that is out of sight."""

    def __init__(self, start: State, *, is_complete: bool) -> None:
        """`is_complete` says that the state hides nothing, as before a game."""
        self._is_foggy, self._must_guess = True, not is_complete
        self._remembered = start.units
        self._last_seen = np.zeros((start.height, start.width))
        self._regions = regions_of(start)
        self._y, self._x = np.indices((start.height, start.width))
        self._guess: Unit | None = None

    def complete(self, state: State, player: int) -> State:
        """The state with the units that are believed to be out of sight."""
        if not self._is_foggy:
            return state
        visible = visible_cells(state, player)
        if not all(visible[unit.y, unit.x] for unit in state.units):
            self._is_foggy = False
            return state
        self._last_seen[visible] = state.time
        if self._must_guess:
            self._remembered, self._must_guess = _mirror_images(state, player), False
        unseen = self._still_believed(state, player, visible)
        self._remembered = (*state.units, *unseen)
        scouts = [unit for unit in state.units_of(player) if state.table[unit.type].can_move]
        enemies = [unit for unit in self._remembered if unit.player == 1 - player]
        if regions := self._regions_with(scouts) - self._regions_with(enemies):
            unseen += self._guesses(state, scouts, np.isin(self._regions, list(regions)) & ~visible)
        return replace(state, units=(*state.units, *unseen))

    def _still_believed(self, state: State, player: int, visible: NDArray[np.bool_]) -> list[Unit]:
        return [
            unit
            for unit in self._remembered
            if unit.player != player and not visible[unit.y, unit.x] and unit.id not in state.by_id
        ]

    def _regions_with(self, units: list[Unit]) -> set[int]:
        return {int(self._regions[unit.y, unit.x]) for unit in units} - {_WALL}

    def _guesses(self, state: State, scouts: list[Unit], hidden: NDArray[np.bool_]) -> list[Unit]:
        """The game goes on, so an enemy may be here: imagine one where none has looked lately."""
        for unit in self._remembered:
            hidden[unit.y, unit.x] = False
        if not hidden.any():
            return []
        if self._guess is None or not hidden[self._guess.y, self._guess.x]:
            scout = scouts[-1]
            steps = abs(self._x - scout.x) + abs(self._y - scout.y)
            costs = np.where(hidden, self._last_seen + _FRAMES_PER_STEP * steps, np.inf)
            y, x = divmod(int(costs.argmin()), state.width)
            self._guess = scouts[0]._replace(
                id=_imagined_id(state, x, y), player=1 - scout.player, x=x, y=y
            )
        return [self._guess]


def _mirror_images(state: State, player: int) -> tuple[Unit, ...]:
    """Most maps are the same for both players when turned half round."""
    images = []
    for unit in state.units:
        x, y = state.width - 1 - unit.x, state.height - 1 - unit.y
        if unit.player in (player, NEUTRAL) and not state.is_wall(x, y):
            owner = NEUTRAL if unit.player == NEUTRAL else 1 - player
            images.append(unit._replace(id=_imagined_id(state, x, y), player=owner, x=x, y=y))
    return tuple(images)


def _imagined_id(state: State, x: int, y: int) -> int:
    """Real IDs are never negative."""
    return -1 - x - y * state.width
