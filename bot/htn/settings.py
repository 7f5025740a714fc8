"""The settings of planning and of the tasks. The presets give their values."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, field_validator

from bot.htn import forms
from bot.htn.forms import Form
from bot.settings import AgentSettings, Probability, Settings
from bot.strategy.fight.workspace import MAX_UNRESTRICTED
from bot.strategy.learnt import StrategyFields
from engine.limits import MAX_UNITS
from engine.state import State

Size = Literal["small", "mid", "big"]
TaskKey = Literal["collect", "build", "prevent", "attack"]

Count = Annotated[int, Field(ge=0, le=MAX_UNITS)]
Divisor = Annotated[float, Field(ge=0.01)]


class Evaluation(Settings):
    """What the search maximises during one task. A subclass for each task names its form."""

    form: ClassVar[Form]

    weights: tuple[Probability, ...]
    """One for each term of the task's evaluation."""

    @field_validator("weights")
    @classmethod
    def _one_for_each_term(cls, weights: tuple[float, ...]) -> tuple[float, ...]:
        if len(weights) != len(cls.form.terms):
            raise ValueError(f"the task takes {len(cls.form.terms)} weights, not {len(weights)}")
        return weights


class Collecting(Evaluation):
    form = forms.COLLECTING


class Building(Evaluation):
    form = forms.BUILDING


class Preventing(Evaluation):
    form = forms.PREVENTING


class Attacking(Evaluation):
    form = forms.ATTACKING


class Conduct(Settings):
    """How the guided agent plays during one task."""

    at_least: StrategyFields = Field(default_factory=dict)
    """Lower bounds on the fields of the strategy."""
    at_most: StrategyFields = Field(default_factory=dict)
    """Upper bounds on them."""
    unrestricted: int = Field(default=MAX_UNRESTRICTED, ge=0, le=MAX_UNRESTRICTED)
    """The most unrestricted units, within `fight.max_unrestricted`."""
    material: Probability = 0.9
    """The share of material in the value of a fight; the task's evaluation is the rest."""


class Conducts(Settings):
    """How the guided agent plays during each task."""

    collect: Conduct = Conduct()
    build: Conduct = Conduct()
    prevent: Conduct = Conduct()
    attack: Conduct = Conduct()
    expand: Conduct = Conduct()
    dig: Conduct = Conduct()
    raid: Conduct = Conduct()
    finish: Conduct = Conduct(material=1)


class Targets(Settings):
    """What Collect and Build aim for."""

    bases: Count
    """How many bases."""
    workers: Count
    """How many workers."""
    barracks: Count
    """How many barracks."""
    army: Count
    """How many soldiers."""
    army_lead: Count | None = None
    """A lead above this over the enemy's army serves as well as the target."""


class SizeSettings(Settings):
    """For the maps of one size; see `thresholds`."""

    targets: Targets
    walking_distances: bool = False
    """Measure closeness along paths."""
    collect: Collecting
    """What the search maximises during Collect."""
    build: Building
    """What the search maximises during Build."""
    prevent: Preventing
    """What the search maximises during Prevent."""
    attack: Attacking
    """What the search maximises during Attack."""


class Thresholds(Settings):
    """A map's span is its width plus its height. A threat's radius is the span over a divisor."""

    mid_span: Count = 31
    """Mid-sized maps begin here."""
    big_span: Count = 48
    """Big maps begin here."""
    huge_span: Count = 65
    """From here, Build takes `huge_build_divisor`."""
    rush_width: Count = 16
    """On a narrower map, a player with a worker attacks at once."""
    collect_divisor: Divisor = 5
    """For the threat that stops Collect."""
    build_divisor: Divisor = 4
    """For the threat that stops Build."""
    huge_build_divisor: Divisor = 6
    """The same on huge maps."""
    prevent_divisor: Divisor = 4
    """For the threat that Prevent answers."""
    deficit: Count = 3
    """On a small map, how many mobile units a player may be behind and not be outnumbered."""

    def size_of(self, span: int) -> Size:
        return "small" if span < self.mid_span else "mid" if span < self.big_span else "big"


class PlanningSettings(AgentSettings):
    freeze: TaskKey | None = None
    """Keep to this one task for the whole game, with no planning."""
    thresholds: Thresholds = Thresholds()
    small: SizeSettings
    mid: SizeSettings
    big: SizeSettings

    def for_map(self, state: State) -> SizeSettings:
        sizes = {"small": self.small, "mid": self.mid, "big": self.big}
        return sizes[self.thresholds.size_of(state.width + state.height)]
