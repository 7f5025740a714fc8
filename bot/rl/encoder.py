"""Between states and orders on one side, and a policy's arrays on the other."""

from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from bot.rl import encoding
from bot.rl.encoding import ACTION_SIZES, ATTACK_RADIUS, PYPI_PLANES, TYPE_NAMES, Board
from engine.compiled_state import CompiledState, same_terrain_and_table
from engine.compiler.records import as_numpy
from engine.errors import InputError
from engine.state import WALL, State

PLANES = (PYPI_PLANES, PYPI_PLANES + 2)
DTYPES = ("uint8", "int32", "float32")


class Layout:
    """The shapes of the arrays for one size of map, with the policy's batch as their first axis."""

    def __init__(self, state: State, *, planes: int, fog: bool, dtype: DTypeLike) -> None:
        if planes not in PLANES:
            raise InputError(f"planes is {planes!r}, not 27 or 29; fog adds two by itself")
        if np.dtype(dtype).name not in DTYPES:
            raise InputError(f"dtype is {dtype!r}, not one of {', '.join(DTYPES)}")
        self.planes, self.fog = planes, fog
        self.dtype: np.dtype[Any] = np.dtype(dtype)
        self.cells = state.height * state.width
        self.shape = state.height, state.width, planes + encoding.FOG_PLANES * fog
        parts = len(ACTION_SIZES)
        self._action_shapes = (self.cells, parts), (self.cells * parts,), (*self.shape[:2], parts)
        self.blank: Any = np.zeros((self.cells, self.shape[-1]), dtype)
        """The observation that `write_observation` writes over."""
        self.blank[:, encoding.EMPTY_PLANES] = 1
        # The plane after these is "floor" in one layout, and "out of sight" in the other.
        self.blank[:, PYPI_PLANES : PYPI_PLANES + 1] = 1

    def action_array(self, actions: ArrayLike, count: int) -> Any:
        """By cell and part, as kernels take them."""
        given, shapes = np.asarray(actions), self._action_shapes
        is_batch = given.shape[:1] == (count,) and given.shape[1:] in shapes
        if not (is_batch or (count == 1 and given.shape in shapes)):
            wanted = count, *shapes[0]
            raise InputError(f"the actions have the shape {given.shape}, not {wanted}")
        if given.dtype.kind not in "iu":
            raise InputError(f"the actions are of the type {given.dtype}, not integers")
        # A read-only array is another type to a kernel, which would be compiled again.
        plain = given.astype(np.int64, order="C", copy=not given.flags.writeable)
        return plain.reshape(count, *shapes[0])

    def refuse_action(self, actions: NDArray[np.int64], row: int, cell: int) -> NoReturn:
        y, x = divmod(cell, self.shape[1])
        raise InputError(
            f"in row {row}, the action {actions[row, cell].tolist()} for the unit at ({x}, {y}) "
            f"is outside the action space, whose sizes are {list(ACTION_SIZES)}"
        )


class Encoder:
    """A board, loaded with a state."""

    def __init__(self, board: Board, layout: Layout, state: State) -> None:
        self.board, self.layout = board, layout
        board.planes, board.fog = layout.planes, layout.fog
        self._lay_out(state)

    def load(self, state: State) -> None:
        if same_terrain_and_table(state, self.compiled.origin):
            self.compiled.load(state)
        else:
            self._lay_out(state)

    def observation(self, player: int) -> NDArray[Any]:
        observation = self.layout.blank.copy()
        encoding.write_observation(self.board, player, observation)
        return np.reshape(observation, self.layout.shape)

    def _lay_out(self, state: State) -> None:
        board = self.board
        as_numpy(board.sight_radii)[:] = _sight_radii(state)
        walls = np.flatnonzero(np.frombuffer(state.terrain.encode(), np.uint8) == ord(WALL))
        board.wall_count = len(walls)
        as_numpy(board.walls)[: len(walls)] = walls
        self.compiled = CompiledState(state, board.world)
        if board.fog:
            CompiledState(state, board.spare)


def _sight_radii(state: State) -> list[int]:
    types = state.table.types
    is_in_range = all(each.attack_range <= ATTACK_RADIUS for each in types)
    if tuple(each.name for each in types) != TYPE_NAMES or not is_in_range:
        raise InputError(
            f"MicroRTS-Py's encoding needs a table of {', '.join(TYPE_NAMES)}, in that order, "
            f"with ranges of at most {ATTACK_RADIUS}"
        )
    return [each.sight_radius for each in types]
