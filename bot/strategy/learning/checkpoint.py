"""The file from which a league goes on: NumPy's archive, with the rest as JSON inside it."""

from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import orjson

from bot.files import whole_file
from bot.strategy.learning.adam import Progress
from bot.strategy.learning.league import Member
from bot.strategy.learning.training import Learnt
from bot.strategy.plans import plan_with
from engine.errors import InputError

FORMAT_VERSION = 1


def save_checkpoint(path: Path, settings: dict[str, Any], learnt: Learnt) -> None:
    facts = {
        "version": FORMAT_VERSION,
        "settings": settings,
        "steps_done": learnt.steps_done,
        "portfolio": [dict(plan[0].fixed) for plan in learnt.portfolio],
        "leagues": [
            [(dict(plan[0].fixed), *rest) for plan, *rest in league] for league in learnt.leagues
        ],
    }
    with whole_file(path) as draft, draft.open("wb") as file:
        arrays = _named("fighters", learnt.fighters) | _named("judge", learnt.judge)
        np.savez(file, facts=np.frombuffer(orjson.dumps(facts), np.uint8), **arrays)


def load_checkpoint(path: Path, settings: dict[str, Any]) -> Learnt:
    """It must be of a run with these settings."""
    try:
        with path.open("rb") as file, np.load(file) as arrays:
            facts = orjson.loads(arrays["facts"].tobytes())
            _check(path, facts, settings)
            return Learnt(
                steps_done=facts["steps_done"],
                fighters=_progress("fighters", arrays),
                judge=_progress("judge", arrays),
                portfolio=list(map(plan_with, facts["portfolio"])),
                leagues=[
                    [Member(plan_with(fields), *rest) for fields, *rest in league]
                    for league in facts["leagues"]
                ],
            )
    except InputError:
        raise
    except (BadZipFile, EOFError, KeyError, ValueError) as error:
        raise InputError(f"{path} is damaged; name a new --out") from error


def _named(network: str, progress: Progress) -> dict[str, Any]:
    parts = (*progress[:3], *progress.covariances)
    return {f"{network}_{number}": part for number, part in enumerate(parts)}


def _progress(network: str, arrays: Any) -> Progress:
    weights, direction, scale, *rest = (arrays[name] for name in arrays if name.startswith(network))
    return Progress(weights, direction, scale, tuple(rest))


def _check(path: Path, facts: dict[str, Any], settings: dict[str, Any]) -> None:
    if facts["version"] != FORMAT_VERSION:
        raise InputError(f"{path} has format {facts['version']!r}; upgrade microrts-bot")
    if changed := [key for key, value in settings.items() if facts["settings"].get(key) != value]:
        raise InputError(
            f"{path} is of a league with other {', '.join(changed)}; "
            "give the same options to go on, or name a new --out"
        )
