"""The tree's storage: pools of nodes, bandits and arms that are reused for every decision.

A node holds the joint order that leads to it, not a state: a descent replays those from the root.
"""

import numpy as np

from engine.compiler.jit import entry, inline, kernel
from engine.compiler.records import Array, Record, array, widen
from engine.kernels.legality import MAX_CHOICES
from engine.kernels.world import NONE
from engine.limits import MAX_UNITS

ROOT = 0
MAX_NODES = 2**19
MAX_BANDITS = 2**20
MAX_ARMS = 2**21
_MAX_PICKS = 2**23
_BUCKETS = 2**16
_DIGEST_BITS = 2**31 - 1


class Arm(Record):
    """One order for one unit. Totals are from the side of the player who gives it."""

    slot: int
    order: int
    visits: int
    total: float


class Bandit(Record):
    """A unit's arms. One more follows them: the wait that it gets when none of them fits."""

    first_arm: int
    arm_count: int


class Node(Record):
    parent: int
    visits: int
    total: float
    """From the side of the player who chose this node."""
    first_pick: int
    """Its joint order: an arm for each of the parent's bandits."""
    place_in_ranking: int
    digest: int
    next_in_bucket: int

    # Made when the node is first descended from, which most nodes never are.
    player: int
    first_bandit: int
    bandit_count: int
    first_rank: int
    child_count: int


class Rank(Record):
    mean_value: float
    node: int


class Tree(Record):
    node_count: int
    bandit_count: int
    arm_count: int
    pick_count: int
    rank_count: int
    buckets: Array[int] = array(np.int32, _BUCKETS)
    nodes: Array[Node] = array(Node, MAX_NODES)
    bandits: Array[Bandit] = array(Bandit, MAX_BANDITS)
    arms: Array[Arm] = array(Arm, MAX_ARMS)
    picks: Array[int] = array(np.int32, _MAX_PICKS)
    ranks: Array[Rank] = array(Rank, 4 * MAX_NODES)
    """A ranking doubles as it grows, so it uses under four places for each child."""


@kernel
def clear(tree: Tree) -> None:
    tree.node_count = tree.bandit_count = tree.arm_count = tree.pick_count = tree.rank_count = 0
    _new_node(tree, NONE, NONE)


@inline
def has_room_for_child(tree: Tree, max_nodes: int) -> bool:
    return tree.node_count < max_nodes and tree.pick_count + 2 * MAX_UNITS <= _MAX_PICKS


@inline
def has_room_for_bandit(tree: Tree) -> bool:
    return tree.bandit_count < MAX_BANDITS and tree.arm_count + MAX_CHOICES < MAX_ARMS


@inline
def picked_arm(tree: Tree, node: Node, index: int) -> Arm:
    return tree.arms[tree.picks[node.first_pick + index]]


@inline
def draft_digest(tree: Tree, length: int) -> int:
    """The draft is the joint order being drawn, kept just past the picks in use."""
    digest = 0
    for index in range(length):
        digest = (digest * 1_000_003 + widen(tree.picks[tree.pick_count + index])) & _DIGEST_BITS
    return digest


@inline
def find_draft(tree: Tree, parent: int, digest: int) -> int:
    """The parent's child that has the draft's joint order, or `NONE`."""
    index = _first_in_bucket(tree, digest)
    while index != NONE:
        node = tree.nodes[index]
        if node.digest == digest and node.parent == parent and _equals_draft(tree, node):
            break
        index = node.next_in_bucket
    return index


@inline
def keep_draft(tree: Tree, parent: int, digest: int) -> int:
    """Make the draft a new node."""
    earlier = _first_in_bucket(tree, digest)
    index = _new_node(tree, parent, digest)
    tree.nodes[index].next_in_bucket = earlier
    tree.buckets[digest & (_BUCKETS - 1)] = index
    tree.pick_count += tree.nodes[parent].bandit_count
    return index


@entry
def most_visited(tree: Tree, best: Array[int]) -> int:
    """Fill `best` with the root's most visited children, the older first on ties; count them."""
    root, found = tree.nodes[ROOT], 0
    for place in range(root.child_count):
        child = tree.ranks[root.first_rank + place].node
        index = found
        while index > 0 and _is_preferred(tree, child, best[index - 1]):
            if index < len(best):
                best[index] = best[index - 1]
            index -= 1
        if index < len(best):
            best[index] = child
        found = min(found + 1, len(best))
    return found


@inline
def _is_preferred(tree: Tree, one: int, other: int) -> bool:
    lead = tree.nodes[one].visits - tree.nodes[other].visits
    return lead > 0 or (lead == 0 and one < other)


@inline
def _new_node(tree: Tree, parent: int, digest: int) -> int:
    node = tree.nodes[tree.node_count]
    node.parent, node.digest, node.first_pick = parent, digest, tree.pick_count
    node.visits, node.total, node.child_count = 0, 0.0, 0
    node.bandit_count = node.next_in_bucket = NONE
    tree.node_count += 1
    return tree.node_count - 1


@inline
def _first_in_bucket(tree: Tree, digest: int) -> int:
    """Buckets are never cleared: an entry from an earlier tree points at no node of its bucket."""
    bucket = digest & (_BUCKETS - 1)
    index = widen(tree.buckets[bucket])
    is_current = ROOT < index < tree.node_count
    return index if is_current and tree.nodes[index].digest & (_BUCKETS - 1) == bucket else NONE


@inline
def _equals_draft(tree: Tree, node: Node) -> bool:
    same = True
    for index in range(tree.nodes[node.parent].bandit_count):
        same &= tree.picks[node.first_pick + index] == tree.picks[tree.pick_count + index]
    return same
