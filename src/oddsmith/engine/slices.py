"""Trade time for memory, and use every core: fix a few variables, run once for each of their states, and add up."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from oddsmith.engine import memory
from oddsmith.engine.graph import NO_INTEGERS, Array, Graph
from oddsmith.engine.jobs import FIRST_SEARCH, FRACTION_BYTES, LONG, Job, execute, prepare
from oddsmith.engine.numbers import Weight, blended, narrowed
from oddsmith.engine.plan import FACTOR, FUNCTION, TABLE_OF_TARGETS
from oddsmith.engine.planning.simplify import finding
from oddsmith.engine.threads import in_background, thread_count

MOST_WORK = 3e11  # multiplications, which is several minutes
SLICE_WORK = 1e5  # the fixed cost of one more slice
WORTH_SHARING = 5e6
SHARING_LOSS = 1.5  # how much slower than the best so far a slicing may be, and still be cut further
CACHED = 1 << 21  # entries


class Sliced(NamedTuple):
    """A job that was planned with each variable of `cuts` in the first of its states."""

    job: Job
    cuts: dict[int, list[int]]

    @property
    def slices(self) -> int:
        return math.prod(map(len, self.cuts.values()))

    @property
    def work(self) -> float:
        return self.slices * self.job.plan.work + (self.slices - 1) * (SLICE_WORK + self.job.effort)

    @property
    def workers(self) -> int:
        return min(self.slices, thread_count(), max(1, memory.memory_limit() // (8 * self.job.entries)))

    @property
    def time(self) -> float:
        """In units of work. It goes slower outside the cache, and far slower in pages fresh from the system."""
        pace = 1 if self.job.entries <= CACHED else 1.5 if self.job.entries <= memory.KEPT else 4
        return pace * self.work / self.workers


def cut(whole: Job, graph: Graph, targets: Array) -> Sliced:
    """Slice until the job fits in memory, if that is not hopelessly slow; and further while that looks quicker."""
    room = memory.memory_limit() / (FRACTION_BYTES if graph.exact else 8)
    most_work = MOST_WORK / (100 if graph.exact else 1)
    best: Sliced | None = None
    sliced: Sliced | None = Sliced(whole, {})
    while sliced and len(sliced.job.plan.tables) and (sliced.work < most_work or not sliced.cuts):
        if sliced.job.entries <= room and (best is None or sliced.time < best.time):
            best = sliced
        shared = sliced.workers == thread_count() and sliced.job.entries <= CACHED
        if best and (shared or graph.exact or sliced.work < WORTH_SHARING or sliced.time > SHARING_LOSS * best.time):
            break
        sliced = _cut_once(sliced, whole, graph, targets)
    return best or Sliced(whole, {})


def run_slices(sliced: Sliced, graph: Graph, entries: int, wide: bool) -> tuple[Weight, Array]:
    """The total weight, and the slices' distributions averaged by weight: in floats, or perhaps `wide` numbers."""

    def run(job: Job, halt: Array) -> tuple[Weight, Array]:
        outcome = execute(graph, job, entries, halt)
        return outcome.weight, outcome.answer if wide else narrowed(outcome.answer)

    if not sliced.cuts and (sliced.work < LONG or not sliced.job.fits):
        return run(sliced.job, NO_INTEGERS)
    parts = in_background(run, _each_slice(sliced, graph), sliced.slices, 1 if graph.exact else sliced.workers)
    total, answer = next(parts)
    for weight, part in parts:
        if weight.mantissa:
            before, total = total, total.plus(weight)
            answer = blended([(answer, before.over(total)), (part, weight.over(total))], wide and not graph.exact)
    return total, answer


def _cut_once(sliced: Sliced, whole: Job, graph: Graph, targets: Array) -> Sliced | None:
    """Fix the variable that is in the most entries."""
    tables, axes = sliced.job.plan.tables[:-1], sliced.job.plan.axes
    loads = np.repeat(tables["size"].astype(float), tables["last"] - tables["first"])
    loads = np.bincount(axes["variable"][: len(loads)], loads, len(graph.variables))
    if whole.goal == TABLE_OF_TARGETS:
        loads[targets] = 0
    if not loads.any():
        return None
    variable = int(loads.argmax())
    cuts = {**sliced.cuts, variable: whole.states(graph, variable).tolist()}
    findings = [
        finding(other, state)
        for other in np.flatnonzero(whole.sizes).tolist()
        for state in whole.states(graph, other).tolist()[: 1 if other in cuts else None]
    ]
    return Sliced(prepare(graph, findings, targets, whole.goal, FIRST_SEARCH), cuts)


def _each_slice(sliced: Sliced, graph: Graph) -> Iterator[Job]:
    """The one plan, with its leaves reading from other places in the same factors."""
    job, cuts = sliced
    tables, sizes = job.plan.tables, graph.variables["size"]
    strides = np.zeros((len(tables), len(cuts)), np.int64)
    for leaf in np.flatnonzero(np.isin(tables["kind"][:-1], [FACTOR, FUNCTION])) if cuts else ():
        scope = graph.scope(tables[leaf]["factor"])[: -1 if tables[leaf]["kind"] == FUNCTION else None]
        for column, variable in enumerate(cuts):
            if variable in scope:
                strides[leaf, column] = sizes[scope[scope.index(variable) + 1 :]].prod()
    firsts = graph.variables["first"][list(cuts)]
    for states in itertools.product(*cuts.values()):
        moved, live = tables.copy(), job.live.copy()
        live[firsts] = states
        moved["origin"] += strides @ (live[firsts] - job.live[firsts])
        yield job._replace(live=live, plan=job.plan._replace(tables=moved))
