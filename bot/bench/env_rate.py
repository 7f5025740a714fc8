"""Times a vector environment. As a program, it prints MicroRTS-Py's figures as JSON.

That program runs in the user's other Python, so it keeps to Python 3.7 and imports only NumPy.
"""

from __future__ import annotations

import inspect
import json
import sys
import time
from typing import Any, Callable  # noqa: UP035

import numpy as np

GAMES = 24
MAP = "basesWorkers16x16A"
WARM_UP_STEPS = 500
LEAST_STEPS = 1000
"""Longer than most of these games, so that the figure covers all their phases."""


def steps_per_second(
    get_masks: Callable[[], Any], step: Callable[[Any], object], sizes: Any, seconds: float
) -> dict[str, float]:
    """Steps of single games, by the clock and by CPU time. Choosing the actions is not timed."""
    rng, spent, steps = np.random.default_rng(0), np.zeros(2), -WARM_UP_STEPS

    def timed(function: Callable[..., Any], *arguments: Any) -> Any:
        cpu, clock = time.process_time(), time.perf_counter()
        result = function(*arguments)
        taken = time.perf_counter() - clock, time.process_time() - cpu
        if steps >= 0:
            spent[:] += taken
        return result

    while steps < LEAST_STEPS or spent[0] < seconds:
        timed(step, random_actions(timed(get_masks), sizes, rng))
        steps += 1
    return dict(zip(("per_s", "per_cpu_s"), (GAMES * steps / spent).tolist()))  # noqa: B905


def random_actions(masks: Any, sizes: Any, rng: np.random.Generator) -> Any:
    """Each part of an idle unit's action is drawn evenly from what its mask allows."""
    actions = np.zeros((*masks.shape[:-1], len(sizes)), np.int64)
    idle = np.nonzero(masks[..., 0])
    scores = masks[idle] * rng.random(masks[idle].shape)
    parts = np.split(scores, np.cumsum(sizes)[:-1], axis=1)
    actions[idle] = np.stack([part.argmax(axis=1) for part in parts], axis=1)
    return actions


def _measure_microrts_py(seconds: float) -> dict[str, float]:
    from gym_microrts import microrts_ai
    from gym_microrts.envs.vec_env import MicroRTSGridModeVecEnv as Env

    # Left to itself, the version in the repository deletes the user's jar and builds it again.
    options = {"autobuild": False} if "autobuild" in inspect.signature(Env).parameters else {}
    opponents = [microrts_ai.lightRushAI] * GAMES
    env = Env(0, GAMES, ai2s=opponents, map_paths=[f"maps/16x16/{MAP}.xml"], **options)
    env.reset()
    return steps_per_second(env.get_action_mask, env.step, env.action_plane_space.nvec, seconds)


if __name__ == "__main__":
    print(json.dumps(_measure_microrts_py(float(sys.argv[1]))))
