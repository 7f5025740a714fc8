"""What the fight search weighed and what it expects, read from its logs for replays."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bot.strategy.script.workspace import ScriptWorkspace
from engine.agent import Option
from engine.compiled_state import CompiledState
from engine.compiler.records import as_numpy
from engine.kernels.world import NONE, cell_position
from engine.orders import Action, Order


def options_weighed(
    workspace: ScriptWorkspace, compiled: CompiledState, steps: Any
) -> Iterator[Option]:
    """Of the logged decisions that a bandit took. A value is the gain expected near the unit."""
    for step in steps[steps["bandit"] != NONE]:
        bandit, unit = (
            workspace.bandits.bandits[step["bandit"]],
            compiled.origin.units[step["slot"]],
        )
        arms = np.flatnonzero(step["seen"]["orders"] != NONE)
        odds = np.exp(step["logits"][arms] - step["logits"][arms].max())
        for arm, prior in zip(arms.tolist(), (odds / odds.sum()).tolist(), strict=True):
            visits = int(bandit.arm_visits[arm])
            value = float(bandit.arm_outcomes[arm]) / visits if visits else None
            yield Option(
                compiled.unpack(int(step["seen"]["orders"][arm]), unit), visits, value, prior
            )


def logged_line(workspace: ScriptWorkspace, compiled: CompiledState) -> Iterator[tuple[int, Order]]:
    """The orders of the last playout, without waits and without units that are not born yet."""
    log, state = workspace.log, compiled.origin
    for step in as_numpy(log.steps)[: log.step_count]:
        if step["serial"] < len(state.units):
            x, y = cell_position(state.width, int(step["cell"]))
            unit = state.units[step["serial"]]._replace(x=x, y=y)
            order = compiled.unpack(int(step["seen"]["orders"][step["arm"]]), unit)
            if order.action != Action.WAIT:
                yield int(step["frame"]), order
