"""The final check: the agent before and after, on maps and seeds that training did not use."""

from dataclasses import dataclass

from bot.agents import PresetFactory
from bot.arena.evolution.evaluator import Evaluator, Fixture, game_seed
from bot.arena.evolution.fitness_game import Verdict
from bot.arena.evolution.stages import Setup
from bot.arena.tournament.scores import Observation, score_from


@dataclass(frozen=True, kw_only=True)
class Fitness:
    """A score from 0 to 1, with the interval that a tournament would give it."""

    games: int
    score: float
    low: float
    high: float


def check(evolved: PresetFactory, setup: Setup, ring: Evaluator) -> dict[str, Fitness]:
    """Under "before" and "after"; empty if the regime asks for no check."""
    regime = setup.regime
    fixtures = [
        Fixture(board, opponent, seat, game_seed(regime.seed, board.name, number, for_check=True))
        for number in range(regime.check_rounds)
        for board in setup.check_maps
        for opponent in setup.opponents
        for seat in (0, 1)
    ]
    if not fixtures:
        return {}
    before, after = ring.play("final check", [setup.agent, evolved], fixtures)
    return {"before": _showing(fixtures, before), "after": _showing(fixtures, after)}


def _showing(fixtures: list[Fixture], verdicts: list[Verdict]) -> Fitness:
    score = score_from(
        [
            Observation(game.opponent.name, game.map.name, game.seed, game.seat, 1 - end.cost, end)
            for game, end in zip(fixtures, verdicts, strict=True)
        ]
    )
    return Fitness(games=score.games, score=score.score, low=score.low, high=score.high)
