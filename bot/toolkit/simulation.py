"""A game with what a search needs: orders from scripts, compiled playouts, and values."""

import threading
from functools import lru_cache
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.scripts.catalog import Script, choose_orders
from bot.scripts.context import listed, set_up_context
from bot.search.settings import Material
from bot.strategy.judge import set_up_judge
from bot.strategy.learnt import shipped_strategy_network
from bot.toolkit.kernels import Playouts, play_many
from engine.compiled_state import CompiledState
from engine.errors import InputError
from engine.game import Game
from engine.limits import MAX_NUMBER
from engine.orders import Order
from engine.plain import whole
from engine.snapshots import SharedWorld
from engine.state import State

_SCRIPT_NUMBERS = {script.value: script.number for script in Script}
_RNG_BITS = 56


class Simulation(Game):
    """A `Game` for searches.

    A script is `random`, `worker-rush`, `light-rush`, `heavy-rush`, `ranged-rush`, `nokav`, `kiter`
    or `cluster`. A simulation and its clones draw their random orders and playouts from one stream,
    which follows from the seed and the state's frame.
    """

    def __init__(self, state: State, seed: int = 0) -> None:
        super().__init__(state, seed)
        self._rng = Random(f"{whole(seed)} {state.time}")

    def random_orders(self, player: int) -> list[Order]:
        """A random order for each idle unit of the player. They are legal and do not clash.

        As in microRTS's playouts, an attack, a harvest or a return is five times as likely as
        any other order.
        """
        return self.script_orders(player, Script.RANDOM)

    def script_orders(self, player: int, script: str) -> list[Order]:
        """What a script would tell the player's idle units. They are legal and do not clash."""
        state, slots = self._read()
        units = {slots[unit.id]: unit for unit in state.units_of(player)}
        context, unpack = self._workspace().playouts.context, self._compiled().unpack
        choose_orders(self._scratch_world(), context, _seat(player), _number_of(script))
        return [unpack(order, units[slot]) for slot, order in listed(context.orders)]

    def playouts(
        self,
        player: int,
        count: int,
        *,
        frames: int = 100,
        script: str = "random",
        enemy_script: str | None = None,
        learnt: bool = False,
    ) -> NDArray[np.float64]:
        """Play on from here `count` times, and give the `value` for the player at each end.

        The simulation itself stays as it is. The enemy plays the same script unless it has its own.
        With `learnt`, each end is judged by `win_chance` instead, on the same scale of -1 to 1.
        Ask for 20 or more at a call, and most of the time is spent in compiled code.
        """
        player, count, frames = _seat(player), whole(count), whole(frames)
        if count < 0 or not 0 <= frames <= MAX_NUMBER:
            raise InputError(f"there cannot be {count} playouts of {frames} frames")
        workspace, own, enemy = self._workspace(), script, enemy_script or script
        playouts = workspace.playouts
        playouts.script0, playouts.script1 = map(
            _number_of, (enemy, own) if player else (own, enemy)
        )
        playouts.player, playouts.frames, playouts.is_learnt = player, frames, learnt
        values: Any = np.empty(count)
        play_many(self._compiled().world, workspace.world, playouts, values)
        return np.asarray(values)

    def value(self, player: int) -> float:
        """The player's lead in material, from -1 (lost) to 1 (won).

        Material is the stock, the loads, and each unit's cost, which counts less if it is hurt.
        """
        return float(self.playouts(player, 1, frames=0)[0])

    def win_chance(self, player: int) -> float:
        """The player's chance to win, by the value that `a3n` has learnt; a draw counts half.

        It was learnt from games between scripts, within the competitions' usual frame limits.
        """
        return 0.5 + 0.5 * float(self.playouts(player, 1, frames=0, learnt=True)[0])

    def _workspace(self) -> "_Workspace":
        workspace = _workspace_for(self._shared)
        workspace.playouts.context.rng.state = self._rng.getrandbits(_RNG_BITS) + 1
        return workspace


class _Workspace(threading.local):
    """For one map. Each thread has its own."""

    def __init__(self, shared: SharedWorld) -> None:
        self.world = CompiledState(shared.terrain).world
        self.playouts = Playouts.new()
        self.playouts.material = Material.packed(Material(whole_health=False))
        set_up_context(self.playouts.context, shared.terrain.table)
        set_up_judge(self.playouts.judge, shared.terrain, shipped_strategy_network())


_workspace_for = lru_cache(maxsize=4)(_Workspace)


def _seat(player: int) -> int:
    if player not in (0, 1):
        raise InputError(f"a player is 0 or 1, not {player!r}")
    return int(player)


def _number_of(script: str) -> int:
    if script not in _SCRIPT_NUMBERS:
        raise InputError(f"no script is called {script!r}; there are {', '.join(Script)}")
    return _SCRIPT_NUMBERS[script]
