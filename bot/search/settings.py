"""The search's settings as users write them, and as kernels read them."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from bot.scripts.catalog import Script
from bot.search.parameters import Parameters
from bot.search.tree import MAX_NODES
from bot.settings import Probability, Settings
from engine.limits import MAX_UNITS
from engine.table import Table, UnitType

ScriptSet = Annotated[tuple[Script, ...], Field(min_length=1)]
_RUSHES = (Script.LIGHT_RUSH, Script.HEAVY_RUSH, Script.RANGED_RUSH)


class Selection(StrEnum):
    """Which units are unrestricted. The order is that of the numbers in `selection`."""

    CLOSEST = "closest"
    FARTHEST = "farthest"
    LEAST_HP = "least-hp"
    MOST_HP = "most-hp"
    HIGHEST_ATTACK_VALUE = "highest-attack-value"
    LOWEST_ATTACK_VALUE = "lowest-attack-value"
    RANDOM = "random"
    RANDOM_EACH_NODE = "random-each-node"


class ScriptSets(Settings):
    """The scripts whose proposals are a restricted unit's only choices."""

    buildings: ScriptSet = _RUSHES
    workers: ScriptSet = _RUSHES
    army: ScriptSet = _RUSHES

    def for_type(self, unit_type: UnitType) -> tuple[Script, ...]:
        if not unit_type.can_move:
            return self.buildings
        return self.workers if unit_type.can_harvest else self.army


class Abstraction(Settings):
    """Which orders the search considers."""

    unrestricted: Annotated[int, Field(ge=0, le=MAX_UNITS)] | Literal["all"] = 1
    selection: Selection = Selection.CLOSEST
    ready_only: bool = False
    scripts: ScriptSets = ScriptSets()
    authors_rushes: bool = True
    """Unlike microRTS's, the authors' rushes build beside the base and send no worker to fight."""

    @property
    def unrestricted_count(self) -> int:
        return MAX_UNITS if self.unrestricted == "all" else self.unrestricted

    def write_abstraction(self, parameters: Parameters, table: Table) -> None:
        parameters.unrestricted = self.unrestricted_count
        parameters.selection = list(Selection).index(self.selection)
        parameters.ready_only, parameters.authors_rushes = self.ready_only, self.authors_rushes
        for number, unit_type in enumerate(table.types):
            scripts = set(self.scripts.for_type(unit_type))
            parameters.scripts_of_type[number] = sum(1 << script.number for script in scripts)


class Material(Settings):
    """The weights of the material evaluation."""

    stock: float = Field(default=20, ge=0)
    load: float = Field(default=10, ge=0)
    unit: float = Field(default=40, ge=0)
    whole_health: bool = True
    """Divide hit points in integers, as microRTS does: a wounded unit is then worth nothing."""

    def write_weights(self, parameters: Parameters) -> None:
        for name, value in self:
            setattr(parameters.material, name, value)


class TreeSettings(Settings):
    """The constants of NaiveMCTS, with microRTS's defaults."""

    epsilon_explore: Probability = 0.4
    epsilon_local: Probability = 0.3
    epsilon_global: Probability = 0.0
    untried_first: bool = True
    depth: int = Field(default=10, ge=1, le=1000)
    playout_frames: int = Field(default=100, ge=0, le=100_000)
    discount: Probability = 0.99
    """For each 10 frames after the root."""
    max_nodes: int = Field(default=MAX_NODES, ge=2, le=MAX_NODES)
    threads: int = Field(default=1, ge=1, le=64)

    def write_constants(self, parameters: Parameters) -> None:
        for name in TreeSettings.model_fields.keys() - {"threads"}:
            setattr(parameters, name, getattr(self, name))
