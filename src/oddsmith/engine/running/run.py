"""Run a plan: forward for the sum, then backward for every marginal at once.

Floats are guarded. Each table carries a span, a bound on how far from 1 its entries can be. While all spans
are under SAFE no product can underflow; one that passes it is measured and rescaled, and if the table's own
range is too great the run gives up, to be redone in wide numbers.
"""

import math
from typing import Any

import numpy as np

from oddsmith.engine.graph import NONE, Array
from oddsmith.engine.jit import allocating, inlined, kernel
from oddsmith.engine.numbers import plus
from oddsmith.engine.plan import DERIVATIVES, FACTOR, FUNCTION, MARGINALS, STEP, TABLE_OF_TARGETS
from oddsmith.engine.running.addresses import entries_of, list_ones, walk
from oddsmith.engine.running.kernels import (
    Shape,
    add_rows,
    collect,
    divide,
    extremes,
    gather,
    multiply,
    multiply_back,
    scale,
    scatter,
)

SAFE = 2.0**480
UNGUARDED = 0.0  # a span that never grows, for numbers that cannot underflow
LOST = math.inf


@allocating
def run(
    variables: Array,
    factors: Array,
    scopes: Array,
    values: Array,
    outputs: Array,
    sizes: Array,
    live: Array,
    tables: Array,
    axes: Array,
    workspace: Array,
    offsets: Array,
    stored: int,
    answer: Array,
    goal: int,
    unit_span: float,
    halt: Array,
) -> tuple[bool, Any, int]:
    """Fill `answer` with a table of the targets, a probability for each state, or a derivative for each value.

    For the other goals the tables are left in the workspace. It stops early if `halt` comes to hold a 1.

    Returns whether the floats held, and the sum over all worlds as a mantissa and a power of two.
    """
    spans = np.empty(len(tables), np.float64)
    plan = (tables, axes, variables, live, offsets)
    functions = (factors, scopes, outputs, sizes)
    memory = (workspace[:stored], workspace[stored:], spans, halt)
    held, exponent = _forward(plan, functions, memory, values, unit_span, goal != DERIVATIVES)
    root = entries_of(tables[-2], workspace)
    total = _total(root)
    if held and total != 0 and goal == TABLE_OF_TARGETS:
        divide(root, total)
        outer, inner = walk(plan, tables[-1])
        scatter(root, answer, offsets[inner : inner + outer], offsets[:inner])
    if held and (goal == DERIVATIVES or (goal == MARGINALS and total != 0)):
        root[0] = values[0]
        held = _backward(plan, functions, memory, answer, unit_span, goal == MARGINALS)
        if goal == MARGINALS:
            _normalise_each(variables, sizes, live, answer, values[0])
    return held, total, exponent


@kernel
def _forward(
    plan: Any, functions: Any, memory: Any, values: Array, unit_span: float, rescale: bool
) -> tuple[bool, int]:
    tables, offsets, (stored, scratch, spans, halt) = plan[0], plan[4], memory
    exponent, index = 0, tables[-1]["next"]
    while index != NONE:
        table, source, span = tables[index], values, unit_span
        if table["kind"] == STEP:
            left, right = tables[table["left"]], tables[table["right"]]
            source, maximise = scratch[: table["size"]], table["maximises"] != 0
            span = spans[table["left"]] * spans[table["right"]] * table["inner"]
            if left["kind"] == FUNCTION:
                count, half = list_ones(plan, functions, table)
                add_rows(source, offsets[:count], entries_of(right, stored), offsets[half:], table["columns"], maximise)
            else:
                multiply(source, entries_of(left, stored), entries_of(right, stored), _shape(table), maximise)
        elif table["kind"] == FACTOR:
            span *= functions[0][table["factor"]]["span"]
        if table["kind"] != FUNCTION:
            outer, inner = walk(plan, table)
            gather(entries_of(table, stored), source, offsets[inner : inner + outer], offsets[:inner])
        spans[index], shift = _settle(entries_of(table, stored), span, rescale)
        if spans[index] == LOST or (len(halt) and halt[0]):
            return False, 0
        exponent += shift
        index = table["next"]
    return True, exponent


@kernel
def _backward(plan: Any, functions: Any, memory: Any, answer: Array, unit_span: float, marginals: bool) -> bool:
    """Replace each step's result by the derivative of the sum for it, root first.

    A table times its derivative is the posterior over its variables, and nothing is ever divided. Only
    `marginals` can ignore a change of scale, since each is normalised by itself.
    """
    tables, offsets, (stored, scratch, spans, halt) = plan[0], plan[4], memory
    spans[-2] = unit_span
    for index in range(len(tables) - 2, -1, -1):
        step = tables[index]
        if step["kind"] != STEP:
            continue
        left, right, slope = tables[step["left"]], tables[step["right"]], entries_of(step, stored)
        to_right, to_left = scratch[: right["size"]], scratch[right["size"] : right["size"] + left["size"]]
        sparse = left["kind"] == FUNCTION
        if sparse:
            count, half = list_ones(plan, functions, step)
            add_rows(to_right, offsets[half : half + count], slope, offsets, step["columns"], False)
        else:
            multiply_back(
                slope,
                entries_of(left, stored),
                entries_of(right, stored),
                to_left,
                to_right,
                _shape(step),
                not marginals,
            )
        left_span = _settle(to_left, spans[index] * spans[step["right"]] * step["columns"], marginals)[0]
        right_span = _settle(to_right, spans[index] * spans[step["left"]] * step["rows"], marginals)[0]
        if max(left_span, right_span) == LOST or (len(halt) and halt[0]):
            return False
        spans[step["left"]], spans[step["right"]] = left_span, right_span
        if marginals and sparse:
            _collect_inner(plan, right, stored, to_right, step["columns"], step["inner"], answer)
        elif marginals:
            _collect_inner(plan, left, stored, to_left, 1, step["inner"], answer)
        for table, derivative in ((left, to_left), (right, to_right)):
            if table["kind"] == STEP or (table["kind"] == FACTOR and not marginals):
                outer, inner = walk(plan, table)
                target = entries_of(table, stored) if table["kind"] == STEP else answer
                scatter(derivative, target, offsets[inner : inner + outer], offsets[:inner])
    return True


@inlined
def _shape(step: Any) -> Shape:
    return step["batch"], step["rows"], step["inner"], step["columns"]


@inlined
def _collect_inner(plan: Any, table: Any, stored: Array, slope: Array, start: int, inner: int, masses: Array) -> None:
    """Read off the variables that a step sums out: the axes of `table` with strides from `start` on."""
    _, axes, variables, live, _ = plan
    stride, position = 1, table["last"] - 1
    while stride < start * inner:
        size, first = axes[position]["size"], variables[axes[position]["variable"]]["first"]
        if stride >= start:
            collect(entries_of(table, stored), slope, masses[first:], live[first : first + size], stride)
        stride *= size
        position -= 1


@inlined
def _settle(table: Array, span: float, rescale: bool) -> tuple[float, int]:
    """A span under SAFE, or LOST, and the power of two that was divided out to get it."""
    return (span, 0) if span < SAFE else _centre(table, rescale)


@kernel
def _centre(table: Array, rescale: bool) -> tuple[float, int]:
    least, greatest = extremes(table) if len(table) else (0.0, 0.0)
    if greatest == 0:
        return 1.0, 0
    low, high = math.frexp(least)[1] - 1, math.frexp(greatest)[1]
    shift = min(max((low + high) // 2, -1000), 1000) if rescale else 0
    reach = max(high - shift, shift - low)
    if reach >= math.log2(SAFE):
        return LOST, 0
    scale(table, math.ldexp(1.0, -shift))
    return math.ldexp(1.0, reach), shift


@kernel
def _total(table: Array) -> Any:
    total = table[0]
    for i in range(1, len(table)):
        total = plus(total, table[i])
    return total


@kernel
def _normalise_each(variables: Array, sizes: Array, live: Array, masses: Array, one: Any) -> None:
    for variable in range(len(variables)):
        first = variables[variable]["first"]
        if sizes[variable] == 1:
            masses[first + live[first]] = one
        if sizes[variable]:
            own = masses[first : first + variables[variable]["size"]]
            total = _total(own)
            if total != 0:
                divide(own, total)
