"""The hybrid agent's settings for one size of map. The preset `htn-initial` gives their values."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, field_validator

from bot.htn import forms
from bot.htn.forms import Form
from bot.search.settings import Abstraction
from bot.settings import Probability, Settings
from engine.limits import MAX_UNITS

Size = Literal["small", "mid", "big"]
TaskKey = Literal["collect", "build", "prevent", "attack"]

Count = Annotated[int, Field(ge=0, le=MAX_UNITS)]
Divisor = Annotated[float, Field(ge=0.01)]


class Tactic(Abstraction):
    """How the search pursues one task. A subclass for each task names its form."""

    form: ClassVar[Form]

    weights: tuple[Probability, ...]
    material: Probability = 0.0
    """The share of the material evaluation in a playout's value."""
    unrestricted: Count | Literal["all"] = "all"

    @field_validator("weights")
    @classmethod
    def _one_for_each_term(cls, weights: tuple[float, ...]) -> tuple[float, ...]:
        if len(weights) != len(cls.form.terms):
            raise ValueError(f"the task takes {len(cls.form.terms)} weights, not {len(weights)}")
        return weights


class Collecting(Tactic):
    form = forms.COLLECTING


class Building(Tactic):
    form = forms.BUILDING


class Preventing(Tactic):
    form = forms.PREVENTING


class Attacking(Tactic):
    form = forms.ATTACKING


class Targets(Settings):
    bases: Count
    workers: Count
    barracks: Count
    army: Count
    army_lead: Count | None = None
    """A lead above this over the enemy's army serves as well as the target."""


class SizeSettings(Settings):
    targets: Targets
    walking_distances: bool = False
    collect: Collecting
    build: Building
    prevent: Preventing
    attack: Attacking


class Thresholds(Settings):
    """A map's span is its width plus its height. A threat's radius is the span over a divisor."""

    mid_span: Count = 31
    big_span: Count = 48
    huge_span: Count = 65
    rush_width: Count = 16
    """On a narrower map, a player with a worker attacks at once."""
    collect_divisor: Divisor = 5
    build_divisor: Divisor = 4
    huge_build_divisor: Divisor = 6
    prevent_divisor: Divisor = 4
    deficit: Count = 3
    """On a small map, how many mobile units a player may be behind and not be outnumbered."""

    def size_of(self, span: int) -> Size:
        return "small" if span < self.mid_span else "mid" if span < self.big_span else "big"
