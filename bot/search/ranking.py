"""The global bandit: a node's children in a heap by mean value, as a root has many thousands."""

from bot.search.tree import Node, Tree
from engine.compiler.jit import inline, kernel


@inline
def ranked_child(tree: Tree, parent: Node, place: int) -> int:
    """Place 0 is the best child; the others are in no useful order."""
    return tree.ranks[parent.first_rank + place].node


@kernel
def add_ranked(tree: Tree, parent: Node, child: int) -> None:
    """Add a child in last place. `rerank` must follow."""
    count = parent.child_count
    if count & (count - 1) == 0:
        _double_room(tree, parent)
    tree.nodes[child].place_in_ranking = count
    parent.child_count += 1


@inline
def rerank(tree: Tree, parent: Node, child: int) -> None:
    """Move a child whose mean has changed to its place."""
    node = tree.nodes[child]
    mean = node.total / node.visits
    place = _sink(tree, parent, _rise(tree, parent, node.place_in_ranking, mean), mean)
    _put(tree, parent, place, child, mean)


@inline
def _rise(tree: Tree, parent: Node, place: int, mean: float) -> int:
    while place > 0:
        above = tree.ranks[parent.first_rank + ((place - 1) >> 1)]
        if above.mean_value >= mean:
            break
        _put(tree, parent, place, above.node, above.mean_value)
        place = (place - 1) >> 1
    return place


@inline
def _sink(tree: Tree, parent: Node, place: int, mean: float) -> int:
    while 2 * place + 1 < parent.child_count:
        left = 2 * place + 1
        right = min(left + 1, parent.child_count - 1)
        ranks, first = tree.ranks, parent.first_rank
        better = right if ranks[first + right].mean_value > ranks[first + left].mean_value else left
        below = ranks[first + better]
        if below.mean_value <= mean:
            break
        _put(tree, parent, place, below.node, below.mean_value)
        place = better
    return place


@inline
def _put(tree: Tree, parent: Node, place: int, child: int, mean: float) -> None:
    rank = tree.ranks[parent.first_rank + place]
    rank.node, rank.mean_value = child, mean
    tree.nodes[child].place_in_ranking = place


@inline
def _double_room(tree: Tree, parent: Node) -> None:
    for place in range(parent.child_count):
        old, new = tree.ranks[parent.first_rank + place], tree.ranks[tree.rank_count + place]
        new.node, new.mean_value = old.node, old.mean_value
    parent.first_rank = tree.rank_count
    tree.rank_count += max(2 * parent.child_count, 1)
