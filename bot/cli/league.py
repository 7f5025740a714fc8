"""`microrts-bot league`."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import structlog
from filelock import FileLock, Timeout
from typer import Option

from bot.cli import options
from bot.cli.tournament import Scheduler, Workers
from bot.files import user_path, write_whole
from engine.errors import InputError, UserError
from protocol.tablefile import chosen_table

if TYPE_CHECKING:
    from bot.strategy.learning.training import Learnt

_log = structlog.get_logger()


def league(
    out: Annotated[Path, Option(metavar="FILE", help="The new preset, saved after each step.")],
    maps: Annotated[
        list[str] | None,
        Option("--maps", metavar="SET_OR_MAP", help="Repeatable. Without any, maps are generated."),
    ] = None,
    generated: Annotated[
        float, Option(min=0, max=1, metavar="SHARE", help="Of generated maps, beside --maps.")
    ] = 0.0,
    start: Annotated[
        str | None, Option("--from", metavar="AGENT", help="Go on from what this agent has learnt.")
    ] = None,
    new_strategy_network: Annotated[
        bool, Option("--new-strategy-network", help="With --from: train that one from nothing.")
    ] = False,
    rounds: Annotated[
        int, Option(min=1, max=1000, help="Each refits the networks, then adds strategies.")
    ] = 3,
    refits: Annotated[
        int, Option("--refits", "--drills", min=0, help="Of the networks, in a round.")
    ] = 2,
    games: Annotated[
        int, Option("--games", "--lessons", min=1, max=10**7, help="Of self-play, for a refit.")
    ] = 50_000,
    learners: Annotated[
        int, Option(min=1, max=1024, help="Jobs that share a refit's games, and are averaged.")
    ] = 2,
    newcomers: Annotated[
        int, Option(min=0, max=100, help="New strategies for each map in a round.")
    ] = 3,
    trials: Annotated[
        int, Option("--trials", "--heats", min=1, help="The length of the race for each newcomer.")
    ] = 30,
    seed: options.Seed = None,
    table: options.Table = 2,
    workers: Workers = None,
    scheduler: Scheduler = None,
    microrts: options.Microrts = None,
) -> None:
    """Learn the networks and a portfolio of strategies by self-play. Run it again to resume."""
    from bot.arena.maps import resolve_maps
    from bot.arena.runner import Runner
    from bot.strategy.learning.checkpoint import load_checkpoint, save_checkpoint
    from bot.strategy.learning.maps import MapSource
    from bot.strategy.learning.training import Training, TrainingSchedule
    from bot.strategy.learnt import as_preset

    out, unit_table = user_path(out), chosen_table(table)
    if not (refits or newcomers):
        raise InputError("with no refits or newcomers there is nothing to learn")
    given = resolve_maps(maps or (), unit_table, microrts)
    schedule = TrainingSchedule(
        rounds=rounds,
        refits=refits,
        games=games,
        learners=learners,
        newcomers=newcomers,
        trials=trials,
        seed=seed or 0,
    )
    states = [each.state for each in given]
    source = MapSource(given=states, generated_share=generated if given else 1, table=unit_table)
    first = _first_learnt(start, schedule.seed, keeps_judge=not new_strategy_network)
    settings = asdict(schedule) | {
        "maps": [each.settings for each in given],
        "generated": source.generated_share,
        "table": _digest(repr(unit_table)),
        "start": _digest(as_preset(first.portfolio, first.networks)),
    }
    checkpoint = out.with_name(f"{out.name}.checkpoint")
    with _reserved(out, checkpoint):
        learnt = load_checkpoint(checkpoint, settings) if checkpoint.exists() else replace(first)
        training = Training(source, first, learnt, schedule)
        with Runner(workers=workers, scheduler=scheduler, timed=False) as runner:
            for name, figures in training.steps(runner.map):
                save_checkpoint(checkpoint, settings, learnt)
                write_whole(out, as_preset(learnt.portfolio, learnt.networks).encode())
                _log.info(f"{name} learnt", step=f"{learnt.steps_done}/{len(training)}", **figures)
        # A kill may have come between the two files of the last step.
        write_whole(out, as_preset(learnt.portfolio, learnt.networks).encode())
        checkpoint.unlink()
    print(out)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@contextmanager
def _reserved(out: Path, checkpoint: Path) -> Iterator[None]:
    """The file appears only after the first step, so until then a lock keeps other runs off."""
    target = out.resolve()
    lock = target.parent / f".{target.name}.lock"
    try:
        held = FileLock(lock).acquire(blocking=False)
    except Timeout as error:
        raise UserError(f"another league is writing {out}; name a new --out") from error
    try:
        with held:
            if out.exists() and not checkpoint.exists():
                raise InputError(
                    f"{out} exists; to go on from it, give it as --from and name a new --out"
                )
            yield
    finally:
        if out.exists():  # Any sooner, two runs could each lock a file of this name.
            with suppress(OSError):
                lock.unlink()


def _first_learnt(spec: str | None, seed: int, *, keeps_judge: bool) -> "Learnt":
    from bot.agents import PresetFactory, load_agent
    from bot.strategy.learning.training import first_learnt
    from bot.strategy.learnt import LearntSettings

    if spec is None:
        return first_learnt(None, seed)
    factory = load_agent(spec)
    if not (isinstance(factory, PresetFactory) and isinstance(factory.values, LearntSettings)):
        raise InputError(f"{spec} has no portfolio to go on from; a3n has")
    return first_learnt(factory.values, seed, keeps_judge=keeps_judge)
