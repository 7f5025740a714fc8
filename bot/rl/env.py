"""The Gymnasium environments. Their keyword arguments are those of `EnvSettings`."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import MultiDiscrete
from gymnasium.utils import EzPickle
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from bot.rl.batch import METADATA, Batch
from bot.rl.encoding import ACTION_SIZES
from bot.rl.settings import EnvSettings
from engine.errors import InputError
from engine.state import State

Info = dict[str, Any]


class MicroRtsEnv(gymnasium.Env[NDArray[Any], ArrayLike], EzPickle):
    """One game against an opponent."""

    metadata = METADATA

    def __init__(self, **settings: Any) -> None:
        EzPickle.__init__(self, **settings)
        self._batch = Batch(EnvSettings(**settings), rows=1)
        self.render_mode = self._batch.settings.render_mode
        self.observation_space = self._batch.observation_space()
        self.action_space = self._batch.action_space()
        self.action_plane_space = MultiDiscrete(list(ACTION_SIZES))

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        super().reset(seed=seed)
        self._batch.reset(self.np_random, is_seeded=seed is not None)
        return self._batch.observations()[0], {}

    def step(self, action: ArrayLike) -> tuple[Any, float, bool, bool, Info]:
        step = self._batch.step(action)
        return self._batch.observations()[0], *step.of_row(0)

    def action_masks(self) -> NDArray[np.bool_]:
        """By cell, what its unit may be told now."""
        return self._batch.masks().squeeze(axis=0)

    def game_state(self) -> State:
        """The whole state, also under fog."""
        return self._batch.states()[0]

    def render(self) -> Any:
        return self._batch.pictures()[0] if self.render_mode else None

    def close(self) -> None:
        self._batch.close()


class MicroRtsVectorEnv(VectorEnv[NDArray[Any], ArrayLike, NDArray[Any]]):
    """Many games in one kernel. The first `num_selfplay_envs` rows play each other in pairs.

    Without `copy`, observations and masks are read-only, and valid until the next step or reset.
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.SAME_STEP}

    def __init__(
        self, num_envs: int = 1, num_selfplay_envs: int = 0, *, copy: bool = True, **settings: Any
    ) -> None:
        if num_envs < 1 or num_selfplay_envs not in range(0, num_envs + 1, 2):
            raise InputError(
                f"num_envs is {num_envs} and num_selfplay_envs is {num_selfplay_envs}, "
                "but the first must be positive, and the second an even part of it"
            )
        self._batch = Batch(EnvSettings(**settings), num_envs, num_selfplay_envs, copy=copy)
        self.num_envs, self.render_mode = num_envs, self._batch.settings.render_mode
        self._all_rows = np.ones(num_envs, np.bool_)
        self.single_observation_space = self._batch.observation_space()
        self.single_action_space = self._batch.action_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.action_plane_space = MultiDiscrete(list(ACTION_SIZES))

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        super().reset(seed=seed)
        self._batch.reset(self.np_random, is_seeded=seed is not None)
        return self._batch.observations(), {}

    def step(self, actions: ArrayLike) -> tuple[Any, Any, Any, Any, Info]:
        """A game that ends starts again at once; its last observation is in the info."""
        batch = self._batch
        step = batch.step(actions)
        info = {"raw_rewards": step.raw_rewards, "_raw_rewards": self._all_rows.copy()}
        if batch.ended:
            for game in batch.ended:
                for row, seat in game.rows.items():
                    last = game.encoder.observation(seat)
                    self._add_info(
                        info, {"final_obs": last, "final_info": step.of_row(row)[-1]}, row
                    )
            batch.restart_ended(self.np_random)
        return batch.observations(), step.rewards, step.terminated, step.truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """By row and cell, what its unit may be told now."""
        return self._batch.masks()

    def game_states(self) -> list[State]:
        """For each row, the whole state, also under fog."""
        return self._batch.states()

    def render(self) -> Any:
        return tuple(self._batch.pictures()) if self.render_mode else None

    def close_extras(self) -> None:
        self._batch.close()
