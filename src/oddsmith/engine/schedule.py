"""For a question too large to answer at once: the runs that will answer it."""

from collections.abc import Sequence

import numpy as np

from oddsmith.engine.graph import NO_INTEGERS, Array, Graph
from oddsmith.engine.jobs import FIRST_SEARCH, Job, improve, prepare
from oddsmith.engine.plan import MARGINALS
from oddsmith.engine.slices import Sliced, cut

WORTH_SPLITTING = 30  # times the effort of planning
SPLIT_GAIN = 0.8


def schedule(whole: Job, graph: Graph, findings: Sequence[int], targets: Array) -> list[Sliced]:
    """Runs that between them cover the targets. If any is too large, it is the only one returned.

    A variable matters only to its descendants and to evidence. One plan for all marginals has to join parents that
    no single marginal needs joined, so several smaller plans can cost far less.
    """

    def planned(tips: Array) -> Job:
        return prepare(graph, findings, tips, MARGINALS, FIRST_SEARCH, prune=True)

    def finished(job: Job, tips: Array) -> list[Sliced]:
        return [cut(improve(job, graph, findings, tips), graph, tips)]

    def halve(job: Job, tips: Array) -> list[Sliced]:
        dear = job.plan.work >= WORTH_SPLITTING * job.effort and SPLIT_GAIN * job.plan.work > 2 * core.plan.work
        if len(tips) > 1 and (dear or not job.fits):
            halves = [(planned(half), half) for half in np.array_split(tips, 2)]
            if not job.fits or sum(half.plan.work for half, _ in halves) < SPLIT_GAIN * job.plan.work:
                first = halve(*halves[0])
                return first + halve(*halves[1]) if first[-1].job.fits else first
        return finished(job, tips)

    simple = whole.fits and whole.plan.work < WORTH_SPLITTING * whole.effort
    if whole.goal != MARGINALS or simple or not graph.factors["conditional"].any():
        return finished(whole, targets)
    core = planned(NO_INTEGERS)
    runs = halve(whole, _tips(graph, targets[core.sizes[targets] == 0])) if core.fits else finished(whole, targets)
    return runs if runs[-1].job.fits else runs[-1:]


def _tips(graph: Graph, variables: Array) -> Array:
    """Those of the variables that are not a parent of another."""
    return np.setdiff1d(variables, [parent for variable in variables for parent in graph.parents(variable)])
