"""How units are drawn, in the viewer and in animations: microRTS's shapes and colours."""

from typing import NamedTuple

from engine.table import UnitType

FLOOR_COLOUR = "#161b22"
GRID_COLOUR = "#262d37"
WALL_COLOUR = "#24553a"
HEALTH_COLOUR = "#56d364"
PLAYER_COLOURS = ("#3d9bff", "#ff4d6d")


class UnitStyle(NamedTuple):
    is_round: bool
    colour: str
    size: float
    """As a share of the cell."""


_STANDARD = {
    "Resource": UnitStyle(False, "#8fd694", 0.8),
    "Base": UnitStyle(False, "#f4f6f8", 0.9),
    "Barracks": UnitStyle(False, "#a9b1bb", 0.9),
    "Worker": UnitStyle(True, "#b4bcc6", 0.56),
    "Light": UnitStyle(True, "#ff9633", 0.68),
    "Heavy": UnitStyle(True, "#f5e342", 0.86),
    "Ranged": UnitStyle(True, "#45e0e0", 0.68),
}


def style_of(kind: UnitType) -> UnitStyle:
    """A type of a custom table looks like the familiar one with its role."""
    roles = {
        "Resource": kind.is_resource,
        "Base": kind.is_stockpile,
        "Barracks": not kind.can_move,
        "Worker": kind.can_harvest,
        "Ranged": kind.attack_range > 1,
        "Heavy": kind.max_damage > 3,
    }
    role = next((name for name, fits in roles.items() if fits), "Light")
    return _STANDARD.get(kind.name, _STANDARD[role])
