"""Simplify, plan and run in one call, because for a small model the calls cost more than the work."""

from typing import Any

from oddsmith.engine.graph import Array
from oddsmith.engine.jit import allocating
from oddsmith.engine.plan import DERIVATIVES, TABLE_OF_TARGETS
from oddsmith.engine.planning.planner import make_plan
from oddsmith.engine.planning.simplify import simplify
from oddsmith.engine.planning.support import drop_impossible
from oddsmith.engine.running.run import run

PLAN_WORK = 600  # multiplications that take as long as planning does for one factor
SEARCH_SHARE = 0.2  # of a run's time, to spend looking for a better plan


@allocating
def plan_and_run(
    variables: Array,
    factors: Array,
    scopes: Array,
    values: Array,
    outputs: Array,
    findings: Array,
    targets: Array,
    goal: int,
    most_search: float,
    most_work: float,
    workspace: Array,
    offsets: Array,
    answer: Array,
) -> tuple[Any, float, int]:
    """Fill `answer` and return the sum over all worlds, as `run` does, after None.

    If the job is over `most_work`, needs more room or underflows, it is returned in place of the None. Without
    `values`, the plan holds whatever states the findings come to have.
    """
    chosen, sizes, live = simplify(variables, factors, scopes, findings, targets)
    if len(values) and goal != DERIVATIVES:
        drop_impossible(variables, factors, scopes, values, chosen, sizes, live)
    effort, share = PLAN_WORK * (len(chosen) + 10), SEARCH_SHARE * (1 if goal == TABLE_OF_TARGETS else 2.5)
    plan = make_plan(variables, factors, scopes, chosen, sizes, live, targets, goal, 0)
    attempt = 1
    while attempt * effort < min(share * plan[2], most_search):
        candidate = make_plan(variables, factors, scopes, chosen, sizes, live, targets, goal, attempt)
        if candidate[2] < plan[2]:
            plan = candidate
        attempt += 1
    tables, axes, work, stored, scratch = plan
    if work < most_work and stored + scratch <= len(workspace):
        model = (variables, factors, scopes, values, outputs)
        held, mantissa, exponent = run(
            *model, sizes, live, tables, axes, workspace, offsets, stored, answer, goal, 1.0, sizes[:0]
        )
        if held:
            return None, mantissa, exponent
    return (sizes, live, plan), 0.0, 0
