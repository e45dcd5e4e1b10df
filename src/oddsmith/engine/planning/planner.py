"""Make a plan from an elimination order: fill the buckets, multiply each down, and place the tables."""

from typing import Any

import numpy as np

from oddsmith.engine.graph import NONE, Array
from oddsmith.engine.jit import allocating, inlined, kernel
from oddsmith.engine.plan import AXIS, FACTOR, FUNCTION, MAXIMUM, ONES, STEP, TABLE, TABLE_OF_TARGETS
from oddsmith.engine.planning.order import HOPELESS, elimination_ranks
from oddsmith.engine.planning.steps import USE, add_axis, add_step, multiply_by_ones, open_table, pair_up

NEARBY = 8  # how many partners a table considers, so that a hub with thousands of factors stays linear


@allocating
def make_plan(
    variables: Array,
    factors: Array,
    scopes: Array,
    chosen: Array,
    sizes: Array,
    live: Array,
    targets: Array,
    goal: int,
    attempt: int,
) -> tuple[Array, Array, float, int, int]:
    """The fields of a Plan. It sums out everything, but for a table of the targets or a maximum over them.

    A hopeless question gets no tables, and the size of the first one that was too large.
    """
    keep = goal == TABLE_OF_TARGETS
    late, kept = targets[: len(targets) * (keep or goal == MAXIMUM)], targets[: len(targets) * keep]
    ranks, sums, turns, largest = elimination_ranks(factors, scopes, chosen, sizes, late, keep, attempt)
    if largest >= HOPELESS:
        return np.empty(0, TABLE), np.empty(0, AXIS), 2.0**largest, int(2.0 ** min(largest, 59.0)), 0
    uses = np.empty(len(sizes), USE)
    for variable in range(len(sizes)):
        use = uses[variable]
        use["rank"], use["holders"], use["mark"] = ranks[variable], 0, NONE
    width = len(kept) + int(largest) + 1
    tables = np.empty(4 * len(chosen) + 2 * turns + 4, TABLE)
    axes = np.empty((len(tables) + 2) * width, AXIS)
    buckets = np.empty(turns + 1 + len(tables), np.int64)
    buckets[: turns + 1] = NONE
    draft = (tables, axes, uses)
    count = _add_leaves(draft, variables, factors, scopes, chosen, sizes, live, buckets[: turns + 1])
    count = _empty_buckets(draft, count, sums, buckets[: turns + 1], buckets[turns + 1 :])
    _add_answer(draft, count, variables, live, kept, sizes)
    work, stored, scratch = _schedule(tables[: count + 1], axes, not keep, buckets)
    return tables[: count + 1], axes, work, stored, scratch


@kernel
def _add_leaves(
    draft: Any,
    variables: Array,
    factors: Array,
    scopes: Array,
    chosen: Array,
    sizes: Array,
    live: Array,
    buckets: Array,
) -> int:
    tables, axes, uses = draft
    for index in range(len(chosen)):
        factor = factors[chosen[index]]
        table = open_table(tables, index, FUNCTION if factor["function"] else FACTOR)
        table["factor"], table["origin"] = chosen[index], factor["origin"]
        inputs, stride = factor["last"] - factor["function"], 1
        for position in range(factor["first"], inputs):
            stride *= variables[scopes[position]]["size"]
        for position in range(factor["first"], factor["last"]):
            variable = scopes[position]
            stride = stride // variables[variable]["size"] if position < inputs else 0
            if sizes[variable] == 1:
                table["origin"] += stride * live[variables[variable]["first"]]
            else:
                add_axis(table, axes, variable, sizes[variable], stride)
                uses[variable]["holders"] += 1
        _file(draft, index, buckets)
    return len(chosen)


@inlined
def _file(draft: Any, index: int, buckets: Array) -> None:
    """Put a table in the bucket of its variable that is eliminated first."""
    tables, axes, uses = draft
    turn = len(buckets) - 1
    for axis in range(tables[index]["first"], tables[index]["last"]):
        turn = min(turn, uses[axes[axis]["variable"]]["rank"])
    tables[index]["next"], buckets[turn] = buckets[turn], index


@kernel
def _empty_buckets(draft: Any, count: int, sums: int, buckets: Array, waiting: Array) -> int:
    """Multiply each bucket down to one table and pass it on. Returns the new number of tables.

    The first `sums` turns sum and the others maximise. The two do not commute, so no step does both.
    """
    tables = draft[0]
    last = len(buckets) - 1
    for turn in range(len(buckets)):
        found, index, limit, made = 0, buckets[turn], sums if turn < sums else last, count
        while index != NONE:
            waiting[found] = index
            found += 1
            index = tables[index]["next"]
        if found == 0 and turn == last:
            open_table(tables, count, ONES)
            count += 1
        elif found == 1 and (turn < last or tables[waiting[0]]["kind"] != STEP):
            count = multiply_by_ones(draft, count, waiting[0], limit)
        for start in range(found - 1):
            partner = pair_up(draft, waiting[start : min(found, start + NEARBY)]) + start
            a, b = waiting[start], waiting[partner]
            if tables[a]["kind"] == FUNCTION and tables[b]["kind"] == FUNCTION:
                count = multiply_by_ones(draft, count, a, NONE)
                a = count - 1
            add_step(draft, count, a, b, limit)
            waiting[partner] = count
            count += 1
        for index in range(made, count):
            tables[index]["maximises"] = sums <= turn < last
        if found and turn < last:
            _file(draft, count - 1, buckets)
    return count


@kernel
def _add_answer(draft: Any, count: int, variables: Array, live: Array, kept: Array, sizes: Array) -> None:
    """A last table that says where the entries of the root go, in an array with all the states of `kept`."""
    tables, axes, uses = draft
    root, answer = tables[count - 1], open_table(tables, count, FACTOR)
    stride = 1
    for i in range(len(kept) - 1, -1, -1):
        uses[kept[i]]["mark"] = stride
        if sizes[kept[i]] == 1:
            answer["origin"] += stride * live[variables[kept[i]]["first"]]
        stride *= variables[kept[i]]["size"]
    for i in range(root["first"], root["last"]):
        add_axis(answer, axes, axes[i]["variable"], axes[i]["size"], uses[axes[i]["variable"]]["mark"])


@kernel
def _schedule(tables: Array, axes: Array, retain: bool, stack: Array) -> tuple[float, int, int]:
    """Chain the tables depth first and place them. Unless retained, a result overwrites its operands."""
    answer = len(tables) - 1
    work, stored, scratch = 0.0, 0, tables[answer - 1]["size"]
    stack[0], depth, following = answer - 1, 1, NONE
    tables[answer - 1]["place"] = 0
    while depth:
        depth -= 1
        table = tables[stack[depth]]
        table["next"], following = following, stack[depth]
        if retain:
            table["place"] = stored
        stored = max(stored, table["place"] + table["size"])
        work += table["size"]
        if table["kind"] == STEP:
            left, right = tables[table["left"]], tables[table["right"]]
            entries = left["size"]
            if left["kind"] == FUNCTION:
                left["size"] = 0
                for i in range(left["first"], left["last"]):
                    entries //= 1 if axes[i]["stride"] else axes[i]["size"]
                work += 16 * entries
            work += float(entries) * table["columns"] / 2
            scratch = max(scratch, table["size"], 2 * entries + right["size"])
            early, late = table["right"], table["left"]
            if right["kind"] != STEP:
                early, late = late, early
            tables[early]["place"] = table["place"]
            tables[late]["place"] = table["place"] + tables[early]["size"]
            stack[depth], stack[depth + 1] = early, late
            depth += 2
    tables[answer]["next"] = following
    return work, stored, scratch
