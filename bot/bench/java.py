"""Java's speed on a state, as the yardstick for ours."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bot.java.bots import NAMED_BOTS
from bot.java.host import SeatFaultError, leased_host
from bot.java.installation import find_installation
from bot.java.launcher import java_tool
from bot.java.messages import bot_fields, seat_fields, state_fields, table_fields
from engine.budget import DEFAULT_BUDGET
from engine.errors import InputError, UserError
from engine.state import State

_LEAST_WARM_UP_S = 3.0
_PATIENCE_S = 60.0


@dataclass(frozen=True, kw_only=True)
class JavaRates:
    """Each a second, on one thread. The searches run in decisions of 100 ms, with a new tree."""

    naive_iterations: float
    playouts: float
    """Of 100 frames under RandomBiasedAI, with the clone."""
    a3n_iterations: float
    """The authors' A3N."""


def java_rates(
    state: State, seconds: float, microrts: Path | None = None, *, warm_up_s: float | None = None
) -> JavaRates:
    """Measure each rate for `seconds`, after warming up for as long, or for 3 s if that is more.

    The searches decide for the first player that has an idle unit.
    """
    player = next((each for each in (0, 1) if state.idle_units(each)), None)
    if player is None:
        raise InputError("no unit is idle in this state, so there is nothing to search")
    java_tool("java")
    installation = find_installation(microrts)
    common: dict[str, Any] = table_fields(state.table) | {
        "state": state_fields(state),
        "player": player,
        "seconds": seconds,
        "warm_up_s": max(seconds, _LEAST_WARM_UP_S) if warm_up_s is None else warm_up_s,
    }
    with TemporaryDirectory() as folder, leased_host(installation) as host:

        def search_rate(name: str) -> float:
            seat = seat_fields(DEFAULT_BUDGET, _PATIENCE_S, Path(folder))
            seat["bot"] = bot_fields(NAMED_BOTS[name], installation)
            try:
                return float(host.ask("measure", seat=seat, **common)["rate"])
            except SeatFaultError as fault:
                raise UserError(f"on this state, java:{name} {fault}") from fault

        return JavaRates(
            naive_iterations=search_rate("naive-mcts"),
            playouts=float(host.ask("measure", **common)["rate"]),
            a3n_iterations=search_rate("a3n"),
        )
