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
    """For units that cannot move."""
    workers: ScriptSet = _RUSHES
    """For units that harvest."""
    army: ScriptSet = _RUSHES
    """For all others."""

    def for_type(self, unit_type: UnitType) -> tuple[Script, ...]:
        if not unit_type.can_move:
            return self.buildings
        return self.workers if unit_type.can_harvest else self.army


class Abstraction(KernelSettings):
    """Which orders the search considers."""

    unrestricted: Annotated[int, Field(ge=0, le=MAX_UNITS)] | Literal["all"] = 1
    """How many units choose among all their legal orders: 0 is A1N, and "all" is NaiveMCTS."""
    selection: Selection = Selection.CLOSEST
    """Which units those are."""
    ready_only: bool = False
    """Select among idle mobile units only."""
    scripts: ScriptSets = ScriptSets()
    authors_rushes: bool = True
    """Unlike microRTS's, the authors' rushes build beside the base and send no worker to fight."""


class Material(KernelSettings):
    """The weights of the material evaluation."""

    stock: float = Field(default=20, ge=0)
    """For each resource in the stock."""
    load: float = Field(default=10, ge=0)
    """For each resource that a worker carries."""
    unit: float = Field(default=40, ge=0)
    """For each resource that a unit cost."""
    whole_health: bool = True
    """Divide hit points in integers, as microRTS does: a wounded unit is then worth nothing."""


class TreeSettings(KernelSettings):
    """The constants of NaiveMCTS, with microRTS's defaults."""

    epsilon_explore: Probability = 0.4
    """The chance to draw a new joint order at a node."""
    epsilon_local: Probability = 0.3
    """In a new joint order, the chance that a unit takes a random order and not its best."""
    epsilon_global: Probability = 0.0
    """Among known joint orders, the chance of a random one and not the best."""
    untried_first: bool = True
    """Each unit tries all its orders before it repeats one."""
    depth: int = Field(default=10, ge=1, le=1000)
    """The most levels of the tree."""
    playout_frames: int = Field(default=100, ge=0, le=100_000)
    """The length of a playout."""
    discount: Probability = 0.99
    """What a value is multiplied by for each 10 frames after the root."""
    max_nodes: int = Field(default=MAX_NODES, ge=2, le=MAX_NODES)
    """A full tree stops growing, and the search goes on within it."""
    threads: int = Field(default=1, ge=1, le=64)
    """Independent trees, merged at the root."""


class Parameters(Record):
    """The settings as kernels read them."""

    tree: TreeSettings
    abstraction: Abstraction
    material: Material
    unrestricted: int
    selection: int
    scripts_of_type: Array[int] = array(int, MAX_TYPES)
    """One bit for each script's number."""
