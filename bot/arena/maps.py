"""From the name of a map, or of a set of maps, to start states and frame limits."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import structlog

from bot.files import user_path
from bot.java.installation import find_installation
from engine.errors import InputError
from engine.generator import NAMED_STYLES, generate_map
from engine.maps import OWN_MAPS, own_map
from engine.outcome import usual_frame_limit
from engine.state import State
from engine.table import Table
from protocol.mapfile import map_xml, read_map

MAP_SETS: dict[str, dict[str, int]] = {
    "open": {
        "basesWorkers8x8A": 3000,
        "FourBasesWorkers8x8": 3000,
        "NoWhereToRun9x8": 3000,
        "basesWorkers16x16A": 4000,
        "TwoBasesBarracks16x16": 4000,
        "DoubleGame24x24": 5000,
        "BWDistantResources32x32": 6000,
        "(4)BloodBath.scmB": 8000,
    },
    "hidden": {
        "itsNotSafe": 4000,
        "basesWorkers24x24A": 5000,
        "basesWorkers32x32A": 6000,
        "chambers32x32": 6000,
    },
    "2025": {
        **{f"basesWorkers16x16{variant}": 5000 for variant in ("", "A", "C", "D", "I", "L")},
        "TwoBasesBarracks16x16": 5000,
        "EightBasesWorkers16x16": 5000,
        "melee16x16Mixed8": 5000,
        "melee16x16Mixed12": 5000,
    },
}
"""The competitions' stock maps, with their frame limits."""

_LIMITS_OF_2023 = MAP_SETS["open"] | MAP_SETS["hidden"]
_GENERATED = re.compile(r"random:(\d{1,9})x(\d{1,9}):(\d{1,18})(?::(.+))?")

log = structlog.get_logger()


@dataclass(frozen=True, kw_only=True)
class Map:
    name: str
    state: State
    frame_limit: int

    @property
    def settings(self) -> dict[str, object]:
        """What makes two maps the same, as JSON data."""
        content = hashlib.sha256(map_xml(self.state)).hexdigest()
        return {"name": self.name, "frame_limit": self.frame_limit, "sha256": content}


def resolve_map(spec: str, table: Table, microrts: Path | None = None) -> Map:
    """One of our maps, `random:WxH:SEED[:STYLE]`, a file or a stock map, tried in that order."""
    if spec in MAP_SETS:
        raise InputError(f"{spec!r} is a set of maps, not one map; `microrts-bot maps` lists both")
    if spec in OWN_MAPS:
        name, state = spec, own_map(spec, table)
    elif spec.startswith("random:"):
        name, state = spec, _generate(spec, table)
    else:
        path = _find_file(spec, microrts)
        name, state = path.stem, read_map(path, table)
    limit = _LIMITS_OF_2023.get(name, usual_frame_limit(state.width))
    return Map(name=name, state=state, frame_limit=limit)


def resolve_maps(specs: Iterable[str], table: Table, microrts: Path | None = None) -> list[Map]:
    """Maps and sets. One that comes up twice is played once, with its first frame limit."""
    maps: dict[str, Map] = {}
    for spec in specs:
        is_set = spec in MAP_SETS
        for each in _set(spec, table, microrts) if is_set else [resolve_map(spec, table, microrts)]:
            if maps.setdefault(each.name, each).state != each.state:
                raise InputError(f"two different maps are named {each.name!r}; rename one")
    return list(maps.values())


def _set(name: str, table: Table, microrts: Path | None) -> list[Map]:
    stock = find_installation(microrts).maps()
    maps = []
    for member, limit in MAP_SETS[name].items():
        if member in stock:
            maps.append(Map(name=member, state=read_map(stock[member], table), frame_limit=limit))
        else:
            log.warning("a map is left out, since it is not installed", map=member, set=name)
    if not maps:
        raise InputError(f"no map of the set {name!r} is installed")
    return maps


def _generate(spec: str, table: Table) -> State:
    match = _GENERATED.fullmatch(spec)
    if match is None or match[4] not in (None, *NAMED_STYLES):
        raise InputError(
            f"the map {spec!r} is not random:WIDTHxHEIGHT:SEED, "
            f"with perhaps one of :{', :'.join(NAMED_STYLES)} after it"
        )
    return generate_map(int(match[1]), int(match[2]), int(match[3]), table, match[4])


def _find_file(spec: str, microrts: Path | None) -> Path:
    path = user_path(spec)
    if path.is_file():
        return path
    if path.is_absolute() or spec.startswith("."):
        raise InputError(f"there is no map file {spec}")
    stock = find_installation(microrts).maps()
    name = path.name.removesuffix(".xml")
    # Upstream's own spelling, such as maps/8x8/basesWorkers8x8A.xml, names a stock map too.
    if name in stock and stock[name].match(str(path.parent / "*")):
        return stock[name]
    near = get_close_matches(name, [*OWN_MAPS, *MAP_SETS, *stock], n=1)
    hint = f"did you mean {near[0]}?" if near else "`microrts-bot maps` lists the names"
    raise InputError(f"{spec!r} is neither a file nor an installed map; {hint}")
