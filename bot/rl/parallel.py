"""The PettingZoo environment, in which the caller plays both seats."""

from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.utils import EzPickle, seeding
from numpy.typing import ArrayLike, NDArray
from pettingzoo import ParallelEnv

from bot.rl.batch import METADATA, Batch
from bot.rl.settings import EnvSettings
from engine.errors import InputError
from engine.state import State

AGENTS = ("player_0", "player_1")

ByAgent = dict[str, Any]


class MicroRtsParallelEnv(ParallelEnv, EzPickle):  # type: ignore[misc]
    """Takes the keyword arguments of `EnvSettings`, but for `opponent` and `seat`."""

    metadata = METADATA | {"name": "microrts_v0"}

    def __init__(self, **settings: Any) -> None:
        if settings.keys() & {"opponent", "seat"}:
            raise InputError("the caller plays both seats here, so there is no opponent or seat")
        EzPickle.__init__(self, **settings)
        self._batch = Batch(EnvSettings(**settings), rows=2, self_play_rows=2)
        self._rng, _ = seeding.np_random()
        self.render_mode = self._batch.settings.render_mode
        self.possible_agents = list(AGENTS)
        self.agents: list[str] = []
        self.observation_spaces = {agent: self._batch.observation_space() for agent in AGENTS}
        self.action_spaces = {agent: self._batch.action_space() for agent in AGENTS}

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[ByAgent, ByAgent]:
        if seed is not None:
            self._rng, _ = seeding.np_random(seed)
        self._batch.reset(self._rng, is_seeded=seed is not None)
        self.agents = list(AGENTS)
        return _by_agent(self._batch.observations()), {agent: {} for agent in AGENTS}

    def step(self, actions: dict[str, ArrayLike]) -> tuple[ByAgent, ...]:
        """Observations, rewards, terminations, truncations and infos."""
        layout = self._batch.layout
        step = self._batch.step(
            np.vstack([layout.action_array(actions[each], 1) for each in AGENTS])
        )
        if self._batch.ended:
            self.agents = []
        columns = zip(step.of_row(0), step.of_row(1), strict=True)
        return _by_agent(self._batch.observations()), *map(_by_agent, columns)

    def action_masks(self) -> dict[str, NDArray[np.bool_]]:
        """By agent and cell, what its unit may be told now."""
        return _by_agent(self._batch.masks())

    def game_state(self) -> State:
        """The whole state, also under fog."""
        return self._batch.states()[0]

    def render(self) -> NDArray[np.uint8] | None:
        return self._batch.pictures()[0] if self.render_mode else None

    def close(self) -> None:
        self._batch.close()


def _by_agent(pair: Any) -> ByAgent:
    return dict(zip(AGENTS, pair, strict=True))
