"""Everything that one thread of the search owns, apart from its two worlds."""

from bot.scripts.context import Context
from bot.search.parameters import Parameters
from bot.search.selection import Shortlist
from bot.search.tree import Tree
from engine.kernels.dice import Dice
from engine.kernels.legality import Choices
from engine.limits import MAX_UNITS
from engine.records import Array, Record, array


class Search(Record):
    player: int
    dice: Dice
    parameters: Parameters
    shortlist: Shortlist
    choices: Choices
    drawing_order: Array[int] = array(int, MAX_UNITS)
    context: Context
    tree: Tree
