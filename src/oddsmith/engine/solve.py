"""The engine's front door: from a graph and findings to numbers."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from oddsmith.engine import jit, memory
from oddsmith.engine.graph import NO_INTEGERS, Array, Graph
from oddsmith.engine.jobs import FIRST_SEARCH, SECONDS_A_FACTOR, SECONDS_AN_ENTRY, Job, execute, prepare, prepare_well
from oddsmith.engine.numbers import Number, Weight, conditioned, narrow, narrow_together
from oddsmith.engine.pipeline import plan_and_run
from oddsmith.engine.plan import DERIVATIVES, MARGINALS, TABLE_OF_TARGETS, Plan
from oddsmith.engine.schedule import schedule
from oddsmith.engine.slices import Sliced, run_slices
from oddsmith.engine.threads import thread_count
from oddsmith.errors import ImpossibleEvidence

AT_ONCE = 5e6  # multiplications
PLANS_KEPT = 4

Solved = tuple[Number, int, Array]  # the two parts of the total weight, and the answer


def total(graph: Graph, findings: Sequence[int]) -> Weight:
    """The summed weight of the worlds that agree with the findings."""
    return Weight(*_solve(graph, findings, NO_INTEGERS, TABLE_OF_TARGETS, 1)[:2])


def joint(graph: Graph, findings: Sequence[int], kept: Array, entries: int, wide: bool = False) -> Array:
    """The distribution of distinct variables, flat, with the last one changing fastest. It may be left `wide`."""
    if entries > 100 and 8 * entries > memory.memory_limit():
        raise memory.too_large(8 * entries, at_least=True)
    mantissa, _, answer = _solve(graph, findings, kept, TABLE_OF_TARGETS, entries, wide)
    if not mantissa:
        raise ImpossibleEvidence
    return answer


def conditional(graph: Graph, findings: Sequence[int], kept: Array, rows: int, size: int) -> Array:
    """The distribution of the last kept variables given the others, however unlikely they are: 0 if impossible."""
    table = joint(graph, findings, kept, rows * size, wide=True).reshape(rows, size)
    return conditioned(narrow_together(table, 1)[0] if table.dtype == complex else table)


def marginals(graph: Graph, findings: Sequence[int], wanted: Array) -> Array:
    """One probability for each state of the graph. Those of the `wanted` variables are filled in."""
    mantissa, _, answer = _solve(graph, findings, wanted, MARGINALS, graph.states)
    if not mantissa:
        raise ImpossibleEvidence
    return answer


def derivatives(graph: Graph, findings: Sequence[int], unit: Weight) -> tuple[Number, Array]:
    """The total, and its derivative for each of the graph's values, both over `unit`."""
    job = prepare_well(graph, findings, NO_INTEGERS, DERIVATIVES)
    weight, slopes, _, _ = execute(graph, job, len(graph.values))
    if graph.exact:
        divisor = job.denominator(graph) * Fraction(unit.mantissa)
        return weight.over(unit).value(), slopes * graph.value_denominators / divisor
    mantissa, exponent = math.frexp(unit.mantissa)
    return weight.over(unit).value(), narrow(slopes, -exponent - unit.exponent) / mantissa


def _solve(
    graph: Graph, findings: Sequence[int], targets: Array, goal: int, entries: int, wide: bool = False
) -> Solved:
    """Most questions are small, and take one call."""
    if graph.plans and (runs := graph.plans.get(_key(findings, targets, goal))):
        return _carry_out(runs, graph, entries, wide)
    if graph.exact:
        job = prepare(graph, findings, targets, goal, FIRST_SEARCH, prune=True)
    else:
        variables, factors, scopes, values, outputs = graph.arrays  # Spelt out, since a starred call is slower.
        pipeline = jit.ready.get(plan_and_run) or jit.choose_for_good(plan_and_run, SECONDS_A_FACTOR * len(factors))
        search, answer = 0.0 if pipeline is plan_and_run else FIRST_SEARCH, np.zeros(entries)
        codes, (space, offsets) = np.array(findings, np.int64), memory.at_hand()
        try:
            planned, mantissa, exponent = pipeline(
                variables,
                factors,
                scopes,
                values,
                outputs,
                codes,
                targets,
                goal,
                search,
                AT_ONCE,
                space,
                offsets,
                answer,
            )
        except SystemError as error:
            raise jit.unmasked(error) from None
        if planned is None:
            return mantissa, exponent, answer
        job = Job(planned[0], planned[1], Plan(*planned[2]), goal)
        if not search and job.fits and job.plan.work * SECONDS_AN_ENTRY < jit.patience.one_job / 2:
            return _carry_out([Sliced(job, {})], graph, entries, wide)  # NumPy is done before Numba could load.
    if len(graph.plans) >= PLANS_KEPT:
        graph.plans.clear()
    runs = graph.plans[_key(findings, targets, goal)] = schedule(job, graph, findings, targets)
    return _carry_out(runs, graph, entries, wide)


def _carry_out(runs: list[Sliced], graph: Graph, entries: int, wide: bool) -> Solved:
    weight, answer = run_slices(runs[0], graph, entries, wide)
    for run in runs[1:]:  # Each fills in some of the marginals.
        answer = np.maximum(answer, run_slices(run, graph, entries, wide)[1])
    return weight.mantissa, weight.exponent, answer


def _key(findings: Sequence[int], targets: Array, goal: int) -> object:
    return tuple(findings), targets.tobytes(), goal, memory.memory_limit(), thread_count()
