"""`microrts-bot league`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import structlog
from filelock import FileLock, Timeout
from typer import Option

from bot.cli import options
from bot.cli.tournament import Maps, Scheduler, Workers
from bot.files import user_path, write_whole
from engine.errors import InputError, UserError
from protocol.tablefile import chosen_table

if TYPE_CHECKING:
    from bot.strategy.simulator import Networks
    from bot.strategy.strategies import Genes

_log = structlog.get_logger()


def league(
    maps: Maps,
    out: Annotated[Path, Option(metavar="FILE", help="The new preset, saved after each step.")],
    start: Annotated[
        str | None, Option("--from", metavar="AGENT", help="Go on from what this agent has learnt.")
    ] = None,
    rounds: Annotated[
        int, Option(min=1, help="Each refits the networks, then adds strategies.")
    ] = 3,
    refits: Annotated[
        int, Option("--refits", "--drills", min=0, help="Of the fight networks, in a round.")
    ] = 2,
    samples: Annotated[
        int,
        Option("--samples", "--lessons", min=1, max=10**6, help="Choices played out for a refit."),
    ] = 50_000,
    newcomers: Annotated[
        int, Option(min=0, max=20, help="New strategies for each map in a round.")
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
    """Learn a portfolio of strategies and the fight networks by self-play."""
    from bot.arena.maps import resolve_maps
    from bot.arena.runner import Runner
    from bot.strategy.learning.training import Training, TrainingSchedule, untrained_start
    from bot.strategy.learnt import as_preset

    out = user_path(out)
    if not (refits or newcomers):
        raise InputError("with neither refits nor newcomers there is nothing to learn")
    states = [each.state for each in resolve_maps(maps, chosen_table(table), microrts)]
    schedule = TrainingSchedule(
        rounds=rounds,
        refits=refits,
        samples=samples,
        newcomers=newcomers,
        trials=trials,
        seed=seed or 0,
    )
    learnt = untrained_start(schedule.seed) if start is None else _learnt_by(start)
    training = Training(states, *learnt, schedule)
    with _reserved(out), Runner(workers=workers, scheduler=scheduler, timed=False) as runner:
        for number, step in enumerate(training.steps(runner.map), start=1):
            write_whole(out, as_preset(training.portfolio, training.networks).encode())
            _log.info(f"{step} finished", step=number, strategies=len(training.portfolio))
    print(out)


@contextmanager
def _reserved(out: Path) -> Iterator[None]:
    """The file appears only after the first step, so until then a lock keeps other runs off."""
    target = out.resolve()
    lock = target.parent / f".{target.name}.lock"
    try:
        held = FileLock(lock).acquire(blocking=False)
    except Timeout as error:
        raise UserError(f"another league is writing {out}; name a new --out") from error
    try:
        with held:
            if out.exists():
                raise InputError(
                    f"{out} exists; to go on from it, give it as --from and name a new --out"
                )
            yield
    finally:
        if out.exists():  # Any sooner, two runs could each lock a file of this name.
            with suppress(OSError):
                lock.unlink()


def _learnt_by(spec: str) -> "tuple[list[Genes], Networks]":
    from bot.agents import PresetFactory, load_agent
    from bot.strategy.learnt import LearntSettings

    factory = load_agent(spec)
    if not (isinstance(factory, PresetFactory) and isinstance(factory.values, LearntSettings)):
        raise InputError(f"{spec} has no portfolio to go on from; a3n has")
    return factory.values.strategies(), factory.values.weights()
