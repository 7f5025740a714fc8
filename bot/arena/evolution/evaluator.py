"""Where candidates play: bouts that the checkpoint lacks go to the workers."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import orjson
from rich.progress import Progress

from bot import logs
from bot.agents import PresetFactory
from bot.arena.evolution.checkpoint import Checkpoint
from bot.arena.evolution.fitness_game import MAX_REPLAYS, FitnessGame, Verdict, play_bout
from bot.arena.fingerprint import code_fingerprint
from bot.arena.job import GameJob, Terms
from bot.arena.maps import Map
from bot.arena.players import Player
from bot.arena.runner import Failure, Runner
from engine.errors import UserError


class Fixture(NamedTuple):
    """A game but for the candidate."""

    map: Map
    opponent: Player
    seat: int
    seed: int


def game_seed(*occasion: object, for_check: bool = False) -> int:
    """The final check has seeds of its own, and each leaves room for two rounds of replays."""
    number = int.from_bytes(hashlib.blake2b(repr(occasion).encode(), digest_size=4).digest())
    return (2 * number + for_check) * (2 * MAX_REPLAYS + 1)


def job_of(candidate: PresetFactory, fixture: Fixture, terms: Terms) -> GameJob:
    own = Player(name=candidate.name, source=candidate)
    players = (fixture.opponent, own) if fixture.seat else (own, fixture.opponent)
    return GameJob(players=players, map=fixture.map, terms=terms, seed=fixture.seed)


class Evaluator:
    def __init__(
        self, runner: Runner, checkpoint: Checkpoint, terms: Terms, progress: Progress
    ) -> None:
        self._runner, self._checkpoint, self._terms = runner, checkpoint, terms
        self._progress, self._bar = progress, progress.add_task("")
        self.played = 0
        """Bouts since this start; those read from the checkpoint do not count."""

    def play(
        self,
        title: str,
        candidates: Iterable[PresetFactory],
        fixtures: Sequence[Fixture],
        task: str | None = None,
    ) -> list[list[Verdict]]:
        """For each candidate, a verdict for each fixture."""
        verdicts, keys, missing = self._checkpoint.verdicts, [], {}
        for candidate in candidates:
            keys.append(
                _keys(_as_stored(candidate.settings, self._checkpoint.agent), fixtures, task)
            )
            for key, fixture in zip(keys[-1], fixtures, strict=True):
                if key not in verdicts:
                    job = job_of(candidate, fixture, self._terms)
                    missing[key] = FitnessGame(job=job, seat=fixture.seat, task=task)
        self._progress.reset(self._bar, description=title, total=len(missing))
        jobs = [(key, bout, self._checkpoint.code) for key, bout in missing.items()]
        for (key, _, _), verdict in self._runner.as_finished(_play_keyed, jobs):
            if isinstance(verdict, Failure):
                raise UserError(f"a game failed, and those before it are kept: {verdict.message}")
            self._checkpoint.add(key, verdict)
            self._progress.advance(self._bar)
            self.played += 1
        return [[verdicts[key] for key in row] for row in keys]


def _play_keyed(item: tuple[str, FitnessGame, str]) -> Verdict:
    _, bout, code = item
    logs.configure()
    if code != code_fingerprint():
        raise UserError(
            "the code of the rules or agents is not that of the run's earlier games. "
            "Go back to it, or start a new run with --agent set to this run's agent.toml"
        )
    return play_bout(bout)


def _as_stored(settings: Any, stored: Any) -> Any:
    """Without the settings that agents have gained since the run began: no key holds those."""
    if not (isinstance(settings, dict) and isinstance(stored, dict)):
        return settings
    return {key: _as_stored(settings.get(key), each) for key, each in stored.items()}


def _keys(candidate: object, fixtures: Sequence[Fixture], task: str | None) -> list[str]:
    settings = orjson.dumps([candidate, task])
    games = ((each.map.name, each.opponent.name, each.seat, each.seed) for each in fixtures)
    return [
        hashlib.blake2b(settings + orjson.dumps(game), digest_size=12).hexdigest() for game in games
    ]
