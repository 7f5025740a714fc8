"""Using a long pre-game time: the networks learn on this one map, and are kept for later games."""

import hashlib
import os
import random
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import structlog
from pydantic import Field

from bot.files import user_path, whole_file
from bot.settings import Settings
from bot.strategy.judge import layers_of
from bot.strategy.learning.actor_critic import LearnerJob, dense_layers_of, learn, rates_at
from bot.strategy.learning.adam import averaged, first_progress
from bot.strategy.learning.maps import MapSource
from bot.strategy.plans import Plan
from bot.strategy.script.workspace import Networks
from engine.budget import Deadline
from engine.errors import UserError
from engine.state import State

FORMAT_VERSION = 1
FOLDER_VARIABLE = "MICRORTS_BOT_STUDIES"

_SHARE_OF_TIME = 0.8
"""The rest is for the race of strategies."""
_UPDATES_APART = 25
_FIRST_SHARE_DONE = 0.5
"""The rates begin where those of a league stand half way, since the networks are trained."""

_log = structlog.get_logger()


class StudySettings(Settings):
    """Learning on the map before the game. It needs a folder."""

    folder: str | None = Field(default=None, pattern=r"^[^\x00]+$")
    """Where studies are kept. Otherwise MICRORTS_BOT_STUDIES or an entry's host names it."""
    least_seconds: float = Field(default=60, ge=0)
    """A map is studied only if this much pre-game time is offered."""
    most_seconds: float = Field(default=600, ge=0)
    """It is studied for no longer than this."""


class Study:
    """Of one map, from given networks."""

    def __init__(self, settings: StudySettings, start: State, networks: Networks) -> None:
        self._settings, self._start, self._networks = settings, start, networks
        folder = settings.folder or os.environ.get(FOLDER_VARIABLE)
        self._path = user_path(folder) / f"{self._digest()}.study" if folder else None

    def networks(self, portfolio: Sequence[Plan], deadline: Deadline, threads: int) -> Networks:
        """The stored ones; or else new ones, if there is time; or else the given ones."""
        if self._path is None:
            return self._networks
        if stored := self._load(self._path):
            return stored
        offered = deadline.seconds_left()
        if deadline.iterations is not None or offered < self._settings.least_seconds:
            return self._networks
        networks = self._train(portfolio, deadline, threads)
        if networks is not self._networks:
            self._save(self._path, networks)
        return networks

    def _digest(self) -> str:
        """Units' IDs are left out, since Java counts them on from game to game."""
        state = self._start
        units = sorted(unit._replace(id=0) for unit in state.units)
        facts = FORMAT_VERSION, state.width, state.terrain, state.stocks, units, state.table
        digest = hashlib.sha256(repr(facts).encode())
        for weights in self._networks:
            digest.update(weights.tobytes())
        return digest.hexdigest()[:32]

    def _train(self, portfolio: Sequence[Plan], deadline: Deadline, threads: int) -> Networks:
        """The given networks, if there was no time for a whole stretch of updates."""
        networks, rng = self._networks, random.Random(0)
        job = LearnerJob(
            fighters=first_progress(self._networks.fighters, dense_layers_of),
            judge=first_progress(self._networks.judge, layers_of),
            earlier_fighters=self._networks.fighters,
            portfolio=portfolio,
            maps=MapSource(given=[self._start], generated_share=0, table=self._start.table),
            rates=rates_at(_FIRST_SHARE_DONE),
            updates=_UPDATES_APART,
            seed=0,
        )
        learn(replace(job, updates=1, end=time.perf_counter()))  # Compiles, on a first study.
        seconds = min(_SHARE_OF_TIME * deadline.seconds_left(), self._settings.most_seconds)
        _log.info("studying the map", seconds=round(seconds))
        job = replace(job, end=time.perf_counter() + seconds)
        with ThreadPoolExecutor(threads) as pool:
            while (left := job.end - time.perf_counter()) > 0:
                rates = rates_at(1 - (1 - _FIRST_SHARE_DONE) * left / seconds)
                jobs = [replace(job, rates=rates, seed=rng.getrandbits(32)) for _ in range(threads)]
                fighters, judges, *_ = zip(*pool.map(learn, jobs), strict=True)
                job = replace(job, fighters=averaged(fighters), judge=averaged(judges))
                if time.perf_counter() < job.end:
                    networks = Networks(job.fighters.weights, job.judge.weights)
        return networks

    def _load(self, path: Path) -> Networks | None:
        try:
            with path.open("rb") as file, np.load(file) as arrays:
                version, stored = (
                    arrays["version"],
                    Networks(*map(arrays.__getitem__, Networks._fields)),
                )
        except FileNotFoundError:
            return None
        except Exception as error:  # Damage can make zipfile and NumPy raise almost anything.
            _log.warning("a study is damaged, and is passed over", path=str(path), cause=str(error))
            return None
        fits = all(
            (each.shape, each.dtype) == (given.shape, given.dtype) and np.isfinite(each).all()
            for each, given in zip(stored, self._networks, strict=True)
        )
        return stored if fits and np.array_equal(version, FORMAT_VERSION) else None

    def _save(self, path: Path, networks: Networks) -> None:
        try:
            with whole_file(path) as draft, draft.open("wb") as file:
                np.savez(file, version=FORMAT_VERSION, **networks._asdict())
        except (OSError, UserError) as error:
            _log.warning("the study serves this game only", cause=str(error))
