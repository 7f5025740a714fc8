"""A trained policy as a player."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from bot.rl import encoding
from bot.rl.encoder import Encoder, Layout
from bot.scripts.context import listed
from engine.agent import Agent
from engine.budget import Deadline
from engine.kernels.world import NONE
from engine.maps import DEFAULT_MAP, own_map
from engine.orders import Order
from engine.state import State
from engine.table import builtin_table


class PolicyAgent(Agent):
    """Define `policy`, and set `planes`, `fog` and `dtype` as they were in training."""

    planes: ClassVar[int] = 29
    fog: ClassVar[bool] = False
    dtype: ClassVar[DTypeLike] = np.int32

    __encoder: Encoder | None = None

    def __init_subclass__(cls) -> None:
        """Kernels are compiled as the class is loaded, so that no frame pays for it."""
        super().__init_subclass__()
        encoder = cls.__new_encoder(own_map(DEFAULT_MAP, builtin_table()))
        waits = np.zeros((encoder.layout.cells, len(encoding.ACTION_SIZES)), np.int64)
        _orders(encoder, 0, lambda observations, masks: waits)

    @abstractmethod
    def policy(self, observations: NDArray[Any], masks: NDArray[np.bool_]) -> ArrayLike:
        """The actions for a batch of one game, as in a vector environment. Called every frame."""

    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        if self.__encoder is None or self.__encoder.layout.shape[:2] != (state.height, state.width):
            self.__encoder = self.__new_encoder(state)
        self.__encoder.load(state)
        return _orders(self.__encoder, player, self.policy)

    @classmethod
    def __new_encoder(cls, state: State) -> Encoder:
        layout = Layout(state, planes=cls.planes, fog=cls.fog, dtype=cls.dtype)
        return Encoder(encoding.Board.new(), layout, state)


def _orders(encoder: Encoder, player: int, policy: Callable[[Any, Any], ArrayLike]) -> list[Order]:
    board, layout = encoder.board, encoder.layout
    masks: Any = np.zeros((1, layout.cells, encoding.MASK_SIZE), np.bool_)
    encoding.write_masks(board, player, masks[0])
    actions = layout.action_array(policy(encoder.observation(player)[np.newaxis], masks), 1)
    if (cell := encoding.find_invalid_action(board, player, actions[0])) != NONE:
        layout.refuse_action(actions, 0, cell)
    encoding.decode_actions(board, player, actions[0])
    return encoder.compiled.unpack_all(listed(board.orders[player]))
