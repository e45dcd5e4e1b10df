"""A job is a question that is simplified and planned, but not yet run."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine import jit, memory
from oddsmith.engine.graph import NO_FLOATS, NO_INTEGERS, NONE, Array, Graph
from oddsmith.engine.numbers import BITS, Weight, widen
from oddsmith.engine.pipeline import PLAN_WORK, plan_and_run
from oddsmith.engine.plan import FACTOR, FUNCTION, MARGINALS, Plan
from oddsmith.engine.planning.simplify import simplify
from oddsmith.engine.running.run import UNGUARDED, run
from oddsmith.engine.threads import in_background

# Rough costs, which decide only how much to search and when to compile. Work is in multiplications.
FIRST_SEARCH = 1e7
MOST_SEARCH = 1.5e8
LONG = 5e7
SECONDS_A_FACTOR = 4e-4  # to plan and run, in plain Python
SECONDS_AN_ENTRY = 4e-9  # in NumPy
SECONDS_A_WIDE_ENTRY = 1e-5
FRACTION_BYTES = 128


class Job(NamedTuple):
    sizes: Array
    live: Array
    plan: Plan
    goal: int

    @property
    def effort(self) -> int:
        """The work of making one such plan."""
        return PLAN_WORK * (int(np.count_nonzero(self.sizes)) + 10)

    @property
    def entries(self) -> int:
        return int(self.plan.stored + self.plan.scratch)

    @property
    def fits(self) -> bool:
        return len(self.plan.tables) > 0 and 8 * self.entries <= memory.memory_limit()

    def states(self, graph: Graph, variable: int) -> Array:
        """The states that a variable has left."""
        return self.live[graph.variables[variable]["first"] :][: self.sizes[variable]]

    def denominator(self, graph: Graph) -> Any:
        """What the integer that an exact run ends with must be divided by."""
        tables = self.plan.tables[:-1]
        return graph.denominators[tables["factor"][tables["kind"] == FACTOR]].prod()

    def addressing(self, graph: Graph, offsets: Array) -> tuple[Any, Any]:
        """The `plan` and `functions` of a kernel that goes back through a finished run."""
        plan = self.plan.tables, self.plan.axes, graph.variables, self.live, offsets
        return plan, (graph.factors, graph.scopes, graph.outputs, self.sizes)


class Outcome(NamedTuple):
    """A finished run. Its arrays hold floats, exact numbers or wide ones."""

    weight: Weight
    answer: Array
    space: Array  # the tables, until this thread's next run
    offsets: Array


def prepare(
    graph: Graph, findings: Sequence[int], targets: Array, goal: int, search: float = 0.0, prune: bool = False
) -> Job:
    """Plan without running, spending at most `search` on a better plan. It is the same with or without Numba.

    To `prune` impossible states ties the plan to these findings; otherwise it serves any on the same variables.
    """
    model = (graph.variables, graph.factors, graph.scopes, graph.possible if prune else NO_FLOATS, graph.outputs)

    def attempt(pipeline: Callable[..., Any], search: float) -> Job:
        question = (np.array(findings, np.int64), targets, goal, search, 0.0)
        sizes, live, plan = pipeline(*model, *question, NO_FLOATS, NO_INTEGERS, NO_FLOATS)[0]
        return Job(sizes, live, Plan(*plan), goal)

    pipeline = jit.choose(plan_and_run, SECONDS_A_FACTOR / 2 * len(graph.factors))
    if pipeline is plan_and_run:
        job = attempt(pipeline, 0.0)
        if search == 0 or job.plan.work < job.effort:
            return job
        pipeline = jit.choose(plan_and_run, SECONDS_A_FACTOR / 4 * min(search, job.plan.work) / PLAN_WORK)
    return attempt(pipeline, search)


def prepare_well(graph: Graph, findings: Sequence[int], targets: Array, goal: int) -> Job:
    return improve(prepare(graph, findings, targets, goal, FIRST_SEARCH, prune=True), graph, findings, targets)


def improve(job: Job, graph: Graph, findings: Sequence[int], targets: Array) -> Job:
    """The same job after a longer search, if its cost calls for one."""
    if job.plan.work < LONG:
        return job
    return prepare(graph, findings, targets, job.goal, MOST_SEARCH, prune=True)


def execute(graph: Graph, job: Job, entries: int, halt: Array | None = None) -> Outcome:
    """Run a job in the graph's own numbers, and again in wide ones if floats would underflow."""
    if halt is None and job.plan.work > LONG and job.fits:  # Compiled code cannot be interrupted, but waiting can.
        (outcome,) = in_background(lambda job, halt: _detached(execute(graph, job, entries, halt)), [job], 1, 1)
        return outcome
    halt = NO_INTEGERS if halt is None else halt
    tables, _, work, *_ = job.plan
    seconds = SECONDS_A_FACTOR / 4 * len(tables)
    if graph.exact:
        answer = np.full(entries, Fraction(0))
        (_, total, _), space, offsets = _run(run, graph, job, graph.values, answer, halt)
        return Outcome(Weight(Fraction(total, job.denominator(graph)), 0), answer, space, offsets)
    answer = np.zeros(entries)
    runner = jit.choose(run, seconds + work * SECONDS_AN_ENTRY)
    (held, total, exponent), space, offsets = _run(runner, graph, job, graph.values, answer, halt)
    if not held and not halt.any():
        answer = np.zeros(entries, complex)
        runner = jit.choose(run, seconds + work * SECONDS_A_WIDE_ENTRY, "wide")
        (_, total, _), space, offsets = _run(runner, graph, job, widen(graph.values), answer, halt)
        exponent = int(total.imag) * BITS
    return Outcome(Weight(float(total.real), exponent), answer, space, offsets)


def ancestors(graph: Graph, findings: Sequence[int], targets: Array) -> Array:
    """For each variable, how many states the findings leave it; 0 if neither they nor the targets depend on it."""
    simplifier = jit.choose(simplify, 5e-6 * len(graph.factors), "ancestors")
    return simplifier(graph.variables, graph.factors, graph.scopes, np.array(findings, np.int64), targets)[1]


def tour(graph: Graph) -> list[int]:
    """A rank for each variable, such that visiting them in order crosses each part of a good plan only twice."""
    everything = np.arange(len(graph.variables))
    tables, axes = prepare(graph, [], everything, MARGINALS).plan[:2]
    ranks: list[int] = everything.tolist()
    variables, rows = axes["variable"], tables[["kind", "first", "last", "next"]].tolist()
    visited, index = 0, rows[-1][3] if rows else NONE
    while index != NONE:
        kind, first, last, index = rows[index]
        if kind in (FACTOR, FUNCTION):
            for variable in variables[first:last].tolist():
                ranks[variable] = visited = visited + 1
    return ranks


def _detached(outcome: Outcome) -> Outcome:
    """An outcome that another thread can read, since this one gives up the workspace that it is in."""
    memory.release()
    return outcome


def _run(runner: Callable[..., Any], graph: Graph, job: Job, values: Array, answer: Array, halt: Array) -> Any:
    sizes, live, (tables, axes, _, stored, scratch), goal = job
    needed = (stored + scratch) * (FRACTION_BYTES if graph.exact else values.itemsize)
    if needed > memory.memory_limit() or not len(tables):
        raise memory.too_large(needed, at_least=not len(tables))
    floats = values.dtype.kind == "f"
    space, offsets = memory.workspace(stored + scratch)
    if not floats:
        space = np.empty(stored + scratch, values.dtype)
    model = (graph.variables, graph.factors, graph.scopes, values, graph.outputs)
    span = 1.0 if floats else UNGUARDED
    return runner(*model, sizes, live, tables, axes, space, offsets, stored, answer, goal, span, halt), space, offsets
