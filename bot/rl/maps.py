"""The maps of an environment's episodes."""

import re
from pathlib import Path

from bot.arena.maps import Map, resolve_map, resolve_maps
from bot.rl.settings import EnvSettings
from engine.errors import InputError
from engine.state import State
from protocol.tablefile import chosen_table

_UNSEEDED = re.compile(r"(random:\d+x\d+)(:\D.*)?")


class MapCycle:
    """Maps of one size, taken in turn. A `random:` map without a seed is new in each episode."""

    def __init__(self, settings: EnvSettings) -> None:
        self._settings, self._table = settings, chosen_table(settings.table)
        self._maps = [each for spec in settings.map for each in self._resolve(spec)]
        examples = [self.pick(turn, 0) for turn in range(len(self._maps))]
        sizes = {f"{each.state.width}x{each.state.height}": each.name for each in examples}
        if len(sizes) > 1:
            listing = ", ".join(f"{name} is {size}" for size, name in sizes.items())
            raise InputError(f"the maps must be of one size, but {listing}")
        self.first = examples[0]

    def pick(self, turn: int, seed: int) -> Map:
        chosen = self._maps[turn % len(self._maps)]
        if isinstance(chosen, Map):
            return chosen
        return resolve_map(f"{chosen[1]}:{seed}{chosen[2] or ''}", self._table)

    def _resolve(self, spec: str | Path | State) -> list[Map | re.Match[str]]:
        if isinstance(spec, State):
            if spec.table != self._table:
                raise InputError("a state has another unit table; give it too: table=state.table")
            return [Map(name="unnamed", state=spec, frame_limit=self._settings.max_steps)]
        if unseeded := _UNSEEDED.fullmatch(str(spec)):
            return [unseeded]
        return [*resolve_maps([str(spec)], self._table, self._settings.microrts)]
