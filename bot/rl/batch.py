"""Games that are stepped together, on which all three environments are built."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import cycle
from math import ceil
from typing import Any, NamedTuple, TypeVar

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike, NDArray

from bot.replay.export import picture
from bot.rl import stepping
from bot.rl.encoder import Layout
from bot.rl.encoding import ACTION_SIZES, MASK_SIZE
from bot.rl.game import EnvGame, Seats
from bot.rl.maps import MapCycle
from bot.rl.opponent import resolve_opponent
from bot.rl.settings import EnvSettings
from bot.rl.stepping import MAX_BLOCK_GAMES, REWARD_COUNT, Block
from bot.scripts.context import set_up_context
from engine.compiler.records import as_numpy
from engine.kernels.world import NONE
from engine.limits import MAX_NUMBER
from engine.state import State

METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 60}

_Value = TypeVar("_Value")


class Step(NamedTuple):
    """Each has an item for each row."""

    rewards: NDArray[np.float64]
    raw_rewards: NDArray[np.float64]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]

    def of_row(self, row: int) -> tuple[float, bool, bool, dict[str, Any]]:
        """The reward, the two flags and the info, as an environment of one game gives them."""
        flags = bool(self.terminated[row]), bool(self.truncated[row])
        return float(self.rewards[row]), *flags, {"raw_rewards": self.raw_rewards[row]}


class _Group:
    """The games of one block. Groups share no row, so their methods can run side by side."""

    def __init__(
        self, seating: Sequence[Seats], layout: Layout, start: State, settings: EnvSettings
    ) -> None:
        self.block = block = Block.new()
        set_up_context(block.context, start.table)
        self.games = [
            EnvGame(block.games[number], seats, layout, start, settings)
            for number, seats in enumerate(seating)
        ]
        seats = [(n, player) for n, game in enumerate(self.games) for player in game.rows.values()]
        block.game_count, block.seat_count = len(self.games), len(seats)
        as_numpy(block.seats)[: len(seats)] = seats
        self.games_in_python: list[EnvGame] = []
        self._rows = slice(min(self.games[0].rows), max(self.games[-1].rows) + 1)

    def step(self, *arrays: Any) -> int:
        for game in self.games_in_python:
            game.before_frame()
        ended = stepping.step(self.block, *arrays)
        for game in self.games_in_python:
            game.after_frame()
        return ended

    def observe(self, observations: Any, blank: Any) -> None:
        """Without a blank, the rows are blank already."""
        if blank is not None:
            observations[self._rows].reshape(-1, *blank.shape)[:] = blank
        stepping.write_observations(self.block, observations)

    def mask(self, masks: Any) -> None:
        stepping.write_masks(self.block, masks)


class Batch:
    """The first rows are the two seats of each self-play game, and the rest meet opponents.

    Without `copy`, one pair of arrays serves all steps, and only the units in it are rewritten.
    """

    def __init__(
        self, settings: EnvSettings, rows: int, self_play_rows: int = 0, *, copy: bool = True
    ) -> None:
        self.settings, self._rows = settings, rows
        self._maps = MapCycle(settings)
        start = self._maps.first.state
        self.layout = Layout(start, planes=settings.planes, fog=settings.fog, dtype=settings.dtype)
        self._weights = np.array(settings.reward_weight, np.float64)
        seating = _seating(settings, rows, self_play_rows)
        size = min(ceil(len(seating) / settings.threads), MAX_BLOCK_GAMES)
        self._groups = [
            _Group(seating[first : first + size], self.layout, start, settings)
            for first in range(0, len(seating), size)
        ]
        self._games = [game for group in self._groups for game in group.games]
        self._pool = ThreadPoolExecutor(settings.threads) if settings.threads > 1 else None
        # One line of the map is quicker to repeat than all of it, since it stays in the cache.
        self._blank_line = self.layout.blank[: start.width]
        self._kept = None if copy else (self._new_observations(), self._new_masks())
        self._map_turns: dict[EnvGame, int] = {}
        self._episodes = 0
        self.ended = self._games
        """The games that must be restarted before the next step."""

    def observation_space(self) -> spaces.Box:
        return spaces.Box(0, 1, self.layout.shape, self.layout.dtype)

    def action_space(self) -> spaces.MultiDiscrete:
        return spaces.MultiDiscrete(np.tile(ACTION_SIZES, self.layout.cells))

    def reset(self, rng: np.random.Generator, *, is_seeded: bool) -> None:
        if is_seeded or not self._map_turns:
            self._map_turns = {game: number for number, game in enumerate(self._games)}
        self.ended = self._games
        self.restart_ended(rng)

    def restart_ended(self, rng: np.random.Generator) -> None:
        for game in self.ended:
            seed = int(rng.integers(MAX_NUMBER))
            is_due = self._episodes % self.settings.replay_every == 0
            chosen = self._maps.pick(self._map_turns[game], seed)
            game.start(chosen, seed, is_recorded=is_due and bool(self.settings.replays))
            self._map_turns[game] += 1
            self._episodes += 1
            if self._kept:
                observations, masks = self._kept
                observations[list(game.rows)], masks[list(game.rows)] = self.layout.blank, False
        for group in self._groups:
            group.games_in_python = [game for game in group.games if game.needs_python]
        self.ended = []

    def step(self, actions: ArrayLike) -> Step:
        if self.ended:
            raise ResetNeeded("call reset() before step(), and after an episode has ended")
        given = self.layout.action_array(actions, self._rows)
        for group in self._groups:
            row, cell = stepping.find_invalid_action(group.block, given)
            if row != NONE:
                self.layout.refuse_action(given, row, cell)
        # If an opponent raises, some games have moved on and others have not.
        self.ended = self._games
        if self._kept:
            for group in self._groups:
                stepping.erase_units(group.block, *self._kept)
        raw = np.zeros((self._rows, REWARD_COUNT))
        terminated, truncated = np.empty(self._rows, np.bool_), np.empty(self._rows, np.bool_)
        if any(self._in_each_group(_Group.step, given, raw, terminated, truncated)):
            done = set(np.flatnonzero(terminated | truncated).tolist())
            self.ended = [game for game in self._games if not done.isdisjoint(game.rows)]
            for game in self.ended:
                game.close()
        else:
            self.ended = []
        return Step(raw.dot(self._weights), raw, terminated, truncated)

    def observations(self) -> NDArray[Any]:
        out = self._kept[0] if self._kept else self._new_observations()
        # Erasing the units leaves the planes of sight as they were.
        blank = None if self._kept and not self.settings.fog else self._blank_line
        self._in_each_group(_Group.observe, out, blank)
        return self._handed_out(out.reshape(self._rows, *self.layout.shape))

    def masks(self) -> NDArray[np.bool_]:
        out = self._kept[1] if self._kept else self._new_masks()
        self._in_each_group(_Group.mask, out)
        return self._handed_out(out.view())

    def states(self) -> list[State]:
        """For each row, the whole state of its game."""
        return [game.state() for game in self._games for _ in game.rows]

    def pictures(self) -> list[NDArray[np.uint8]]:
        return [np.array(picture(state).convert("RGB")) for state in self.states()]

    def close(self) -> None:
        self.ended = self._games
        for game in self._games:
            game.close()
        if self._pool:
            self._pool.shutdown()

    def _new_observations(self) -> Any:
        return np.empty((self._rows, *self.layout.blank.shape), self.layout.dtype)

    def _new_masks(self) -> Any:
        return np.zeros((self._rows, self.layout.cells, MASK_SIZE), np.bool_)

    def _handed_out(self, view: NDArray[Any]) -> NDArray[Any]:
        if self._kept:
            view.setflags(write=False)
        return view

    def _in_each_group(self, method: Callable[..., _Value], *arguments: Any) -> list[_Value]:
        if self._pool is None:
            return [method(group, *arguments) for group in self._groups]
        calls = [self._pool.submit(method, group, *arguments) for group in self._groups]
        wait(calls)
        return [call.result() for call in calls]


def _seating(settings: EnvSettings, rows: int, self_play_rows: int) -> list[Seats]:
    """The lists of opponents and of seats are each repeated to fill the rows."""
    seating: list[Seats] = [(row, row + 1) for row in range(0, self_play_rows, 2)]
    players = {spec: resolve_opponent(spec, settings) for spec in set(settings.opponent)}
    for row, spec, seat in zip(
        range(self_play_rows, rows), cycle(settings.opponent), cycle(settings.seat)
    ):
        seating.append((players[spec], row) if seat else (row, players[spec]))
    return seating
