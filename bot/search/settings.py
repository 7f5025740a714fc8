"""The search's settings as users write them, and as kernels read them."""

from typing import Annotated, Literal

from pydantic import Field

from bot.scripts.catalog import Script
from bot.search.tree import MAX_NODES
from bot.settings import KernelSettings, NumberedName, Probability, Settings
from engine.compiler.records import Array, Record, array
from engine.limits import MAX_TYPES, MAX_UNITS
from engine.table import UnitType

ScriptSet = Annotated[tuple[Script, ...], Field(min_length=1)]
_RUSHES = (Script.LIGHT_RUSH, Script.HEAVY_RUSH, Script.RANGED_RUSH)


class Selection(NumberedName):
    """Which units are unrestricted."""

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


class Abstraction(KernelSettings):
    """Which orders the search considers."""

    unrestricted: Annotated[int, Field(ge=0, le=MAX_UNITS)] | Literal["all"] = 1
    selection: Selection = Selection.CLOSEST
    ready_only: bool = False
    scripts: ScriptSets = ScriptSets()
    authors_rushes: bool = True
    """Unlike microRTS's, the authors' rushes build beside the base and send no worker to fight."""


class Material(KernelSettings):
    """The weights of the material evaluation."""

    stock: float = Field(default=20, ge=0)
    load: float = Field(default=10, ge=0)
    unit: float = Field(default=40, ge=0)
    whole_health: bool = True
    """Divide hit points in integers, as microRTS does: a wounded unit is then worth nothing."""


class TreeSettings(KernelSettings):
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


class Parameters(Record):
    """The settings as kernels read them."""

    tree: TreeSettings
    abstraction: Abstraction
    material: Material
    unrestricted: int
    selection: int
    scripts_of_type: Array[int] = array(int, MAX_TYPES)
    """One bit for each script's number."""
