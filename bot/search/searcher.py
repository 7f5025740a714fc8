"""The compiled search, for Python: one tree for each thread, merged at the root."""

from collections import Counter, defaultdict
from functools import partial

import numpy as np

from bot.scripts.context import set_up_context
from bot.search.abstraction import Search
from bot.search.mcts import reset, run_iterations
from bot.search.objective import Objective
from bot.search.selection import RandomSelection, mark_unrestricted
from bot.search.settings import Parameters, Selection
from bot.search.threads import ThreadTeam, run_batches
from bot.search.tree import ROOT, most_visited
from engine.agent import Alternative, Thoughts
from engine.budget import Deadline
from engine.compiled_state import CompiledState
from engine.compiler.records import as_numpy, copy_bytes
from engine.kernels.rng import seed_rng
from engine.kernels.timer import start_timer
from engine.orders import Order
from engine.state import State

_SHOWN_ALTERNATIVES = 4
_MERGED_CHILDREN = 16

JointOrder = tuple[tuple[int, int], ...]


class TreeWorker:
    """One thread's tree and worlds."""

    def __init__(self, state: State, parameters: Parameters, *seed: object) -> None:
        self.compiled = CompiledState(state)
        self.world = self.compiled.spare_world()
        self.search = Search.new()
        self.search.parameters = parameters
        seed_rng(self.search.rng, "search", *seed)
        set_up_context(self.search.context, state.table, *seed)

    def run(self, state: State, player: int, deadline: Deadline) -> int:
        self.compiled.load(state)
        start_timer(self.search.context.paths.distances.timer, deadline.at)
        reset(self.search, self.compiled.world, player)
        iterate = partial(run_iterations, self.search, self.compiled.world, self.world)
        return run_batches(deadline, iterate)

    def best_children(self, count: int) -> list[tuple[JointOrder, int, float]]:
        """The root's most visited children, oldest first on ties: joint order, visits, total."""
        tree = self.search.tree
        best = np.empty(count, np.int64)
        found = most_visited(tree, best)
        picks, arms = as_numpy(tree.picks), as_numpy(tree.arms)
        length = tree.nodes[ROOT].bandit_count
        children = []
        for node in as_numpy(tree.nodes)[best[:found]]:
            chosen = arms[picks[node["first_pick"] : node["first_pick"] + length]]
            joint = tuple(zip(chosen["slot"].tolist(), chosen["order"].tolist(), strict=True))
            children.append((joint, int(node["visits"]), float(node["total"])))
        return children


class Searcher:
    """Searches the states of one game."""

    def __init__(self, state: State, parameters: Parameters, seed: int) -> None:
        self._parameters, threads = parameters, int(parameters.tree.threads)
        self.workers = [TreeWorker(state, parameters, seed, thread) for thread in range(threads)]
        self._team = ThreadTeam(threads)
        self._random_selection = RandomSelection(seed)
        self._active = self.workers
        self._iterations = 0

    def decide(
        self, state: State, player: int, deadline: Deadline, objective: Objective | None = None
    ) -> list[Order]:
        """The root's most visited joint order. The player must have an idle unit.

        An objective replaces the evaluation by material.
        """
        self._prepare_workers(state, objective)
        works = [partial(worker.run, state, player) for worker in self.workers]
        counts = self._team.run(works, deadline)
        self._active, self._iterations = self.workers[: len(counts)], sum(counts)
        best = self._alternatives(1)
        return list(best[0].orders) if best else []

    def thoughts(self) -> Thoughts:
        """About the last decision."""
        alternatives = self._alternatives(_SHOWN_ALTERNATIVES)
        return Thoughts(
            iterations=self._iterations,
            value=alternatives[0].value if alternatives else None,
            unrestricted=self._unrestricted(),
            alternatives=alternatives,
        )

    def close(self) -> None:
        self._team.close()

    def _prepare_workers(self, state: State, objective: Objective | None) -> None:
        keys: list[float] = []
        if self._parameters.selection == Selection.RANDOM.number:
            keys = self._random_selection.random_keys(state, self._parameters.unrestricted)
        for search in (worker.search for worker in self.workers):
            if objective is not None:
                copy_bytes(search.objective, objective, Objective.DTYPE.itemsize)
            search.unit_keys.random_key_count = len(keys)
            as_numpy(search.unit_keys.random_keys)[: len(keys)] = keys

    def _alternatives(self, count: int) -> tuple[Alternative, ...]:
        visits: Counter[JointOrder] = Counter()
        totals: defaultdict[JointOrder, float] = defaultdict(float)
        from_each = count if len(self._active) == 1 else _MERGED_CHILDREN
        for worker in self._active:
            for joint, child_visits, total in worker.best_children(from_each):
                visits[joint] += child_visits
                totals[joint] += total
        unpack = self._active[0].compiled.unpack_all
        return tuple(
            Alternative(orders=tuple(unpack(joint)), visits=seen, value=totals[joint] / seen)
            for joint, seen in visits.most_common(count)
        )

    def _unrestricted(self) -> tuple[int, ...]:
        worker = self._active[0]
        search, state = worker.search, worker.compiled.origin
        units = state.units_of(int(search.player))
        flags = np.empty(len(units), np.bool_)
        mark_unrestricted(
            worker.compiled.world, search.parameters, search.unit_keys, search.player, flags
        )
        return tuple(unit.id for unit, is_free in zip(units, flags, strict=True) if is_free)
