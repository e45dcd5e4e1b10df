"""A plan written out as a circuit: for each table entry that can be other than zero, a slot and its terms.

A slot holds one number for each lane, so finding it costs little beside the arithmetic. Tables are therefore
never transposed, and terms that are zero in every case are left out.
"""

from typing import Any

import numpy as np

from oddsmith.engine.graph import NONE, Array
from oddsmith.engine.jit import allocating, inlined, kernel
from oddsmith.engine.plan import FACTOR, FUNCTION, STEP, Plan
from oddsmith.engine.running.addresses import list_ones, walk
from oddsmith.engine.running.run import SAFE

# What a stage does, and what the three numbers of each of its terms are.
LOAD = 0  # slot, place in the graph's values, unused; its pins are: row of the codes, stride, unused
INDICATE = 1  # slot, state, row of the codes
MULTIPLY = 2  # slot, and the two slots whose product is added to it; the terms of one slot are together
SETTLE = 3  # slot, the slot for the scale that it is multiplied by, unused

# As in a single run, a table has a span that bounds how far its entries are from 1, and is rescaled past SAFE.
SETTLED = SAFE**0.5  # its span afterwards

STAGE = np.dtype(
    [
        ("kind", "i8"),
        ("pins", "i8"),  # terms[pins:first] say how the observed states move a load
        ("first", "i8"),  # its terms are terms[first:last]
        ("last", "i8"),
        ("factor", "i8"),  # the factor that it loads, or NONE
    ],
    align=True,
)
WIRING = np.dtype([("side", "i8"), ("bottom", "i8"), ("map", "i8"), ("span", "f8")], align=True)
CURSOR = np.dtype([("stages", "i8"), ("terms", "i8"), ("slot", "i8"), ("step", "i8")], align=True)


def most_terms(plan: Plan) -> Array:
    """For each table but the answer, how many terms make it if none is zero."""
    tables, axes = plan.tables[:-1], plan.axes
    counts = tables["size"].astype(float)
    steps = np.flatnonzero(tables["kind"] == STEP)
    lefts = tables["left"][steps]
    for index in np.flatnonzero(tables["kind"] == FUNCTION):
        own = axes[tables[index]["first"] : tables[index]["last"]]
        counts[index] = own["size"][own["stride"] != 0].prod(dtype=float)
    counts[steps] = np.maximum(counts[steps], counts[lefts] * tables["columns"][steps])
    return np.asarray(counts)


@allocating
def wire(
    model: Any, job: Any, observed: Any, room: tuple[int, int], answers: int, retain: bool, unit_span: float
) -> tuple[Array, Array, Array, int]:
    """The stages, their terms, the slot for each entry of the answer or NONE, and the number of slots.

    `room` bounds the terms of all tables, and the entries of any one.
    `observed` gives the row of the codes, or NONE, for each pinned variable and for each indicator factor.
    Unless all are to be retained, results go on one of two stacks, and their operands come off the other.
    """
    sizes, live, tables, axes = job
    plan = (tables, axes, model[0], live, np.empty(2 * room[1] + 2, np.int64))
    wirings, entries = np.zeros(len(tables), WIRING), 0
    for index in range(len(tables) - 2, -1, -1):
        table = tables[index]
        wirings[index]["map"] = entries
        entries += table["size"]
        if table["kind"] == STEP and not retain:
            wirings[table["left"]]["side"] = wirings[table["right"]]["side"] = 1 - wirings[index]["side"]
    stages = np.empty(2 * len(tables), STAGE)
    terms = np.empty((room[0] + entries + len(model[2]), 3), np.int32)
    cursors, tops, maps = np.zeros(1, CURSOR), np.arange(2), np.empty(entries, np.int64)
    cursors[0]["step"] = 1 if retain else 2
    scratch = np.empty((5, room[1]), np.int64)
    draft = (stages, terms, cursors)
    slots = _wire_tables(model, plan, sizes, observed, draft, wirings, tops, maps, scratch, unit_span)
    roots = np.full(answers, NONE)
    _list_sources(plan, tables[-1], scratch[0])
    for i in range(tables[-1]["size"]):
        roots[scratch[0, i]] = maps[i]
    return stages[: cursors[0]["stages"]], terms[: cursors[0]["terms"]], roots, slots


@kernel
def _wire_tables(
    model: Any,
    plan: Any,
    sizes: Array,
    observed: Any,
    draft: Any,
    wirings: Array,
    tops: Array,
    maps: Array,
    scratch: Array,
    unit_span: float,
) -> int:
    """Each table gets a map from its entries, in stored order, to their slots. Returns the number of slots."""
    tables, cursor = plan[0], draft[2][0]
    slots, index = 0, tables[-1]["next"]
    while index != NONE:
        table, own = tables[index], wirings[index]
        own["bottom"] = cursor["slot"] = tops[own["side"]]
        own["span"], entries = unit_span, maps[own["map"] : own["map"] + table["size"]]
        if table["kind"] == STEP:
            left, right = wirings[table["left"]], wirings[table["right"]]
            _chain_left(
                plan, (model[1], model[2], model[4], sizes), table, left["bottom"], maps[left["map"] :], scratch
            )
            _add_products(draft, table, maps[right["map"] :], scratch)
            _list_sources(plan, table, entries)
            for i in range(len(entries)):
                entries[i] = scratch[4, entries[i]]
            own["span"] = left["span"] * right["span"] * table["inner"]
            tops[1 - own["side"]] = min(left["bottom"], right["bottom"])
        elif table["kind"] == FACTOR:
            _list_sources(plan, table, scratch[0])
            _add_leaf(model, observed, draft, table["factor"], scratch[0], entries)
            own["span"] *= model[1][table["factor"]]["span"]
        else:
            _open(draft, LOAD, NONE)
            entries.fill(cursor["slot"])
            _add_term(draft, _take_slot(cursor), 0, 0)
        if own["span"] >= SAFE:
            scale, own["span"] = _take_slot(cursor), SETTLED
            _open(draft, SETTLE, NONE)
            for slot in range(own["bottom"], scale, cursor["step"]):
                _add_term(draft, slot, scale, 0)
        tops[own["side"]], slots = cursor["slot"], max(slots, cursor["slot"])
        index = table["next"]
    return slots


@inlined
def _open(draft: Any, kind: int, factor: int) -> Any:
    cursor = draft[2][0]
    stage = draft[0][cursor["stages"]]
    stage["kind"], stage["factor"] = kind, factor
    stage["pins"] = stage["first"] = stage["last"] = cursor["terms"]
    cursor["stages"] += 1
    return stage


@inlined
def _add_term(draft: Any, slot: int, a: int, b: int) -> None:
    stages, terms, cursors = draft
    at = cursors[0]["terms"]
    terms[at, 0], terms[at, 1], terms[at, 2] = slot, a, b
    stages[cursors[0]["stages"] - 1]["last"] = cursors[0]["terms"] = at + 1


@inlined
def _take_slot(cursor: Any) -> Any:
    cursor["slot"] += cursor["step"]
    return cursor["slot"] - cursor["step"]


@kernel
def _list_sources(plan: Any, table: Any, sources: Array) -> None:
    offsets, (outer, inner) = plan[4], walk(plan, table)
    for i in range(outer):
        for j in range(inner):
            sources[i * inner + j] = offsets[inner + i] + offsets[j]


@kernel
def _add_leaf(model: Any, observed: Any, draft: Any, index: int, sources: Array, entries: Array) -> None:
    variables, factors, scopes, values, _ = model
    factor, indicated, stride = factors[index], observed[1][index], 1
    stage = _open(draft, LOAD if indicated == NONE else INDICATE, index)
    for position in range(factor["last"] - 1, factor["first"] - 1, -1):
        if observed[0][scopes[position]] != NONE:
            _add_term(draft, observed[0][scopes[position]], stride, 0)
        stride *= variables[scopes[position]]["size"]
    stage["first"] = stage["last"]
    start = 0 if indicated == NONE else factor["origin"]
    for i in range(len(entries)):
        entries[i] = NONE
        if stage["pins"] < stage["first"] or values[sources[i]] != 0:
            entries[i] = _take_slot(draft[2][0])
            _add_term(draft, entries[i], sources[i] - start, indicated)


@kernel
def _chain_left(plan: Any, functions: Any, step: Any, one: int, left_map: Array, scratch: Array) -> None:
    """Chain each row of a step's left table: the slot of each entry but zeros, and the right table's row for it."""
    partners, slots, following, heads = scratch[0], scratch[1], scratch[2], scratch[3]
    left, offsets = plan[0][step["left"]], plan[4]
    heads[: step["batch"] * step["rows"]].fill(NONE)
    if left["kind"] == FUNCTION:
        count, half = list_ones(plan, functions, step)
        for i in range(count):
            partners[i], slots[i] = offsets[half + i], one
            following[i], heads[offsets[i]] = heads[offsets[i]], i
    for i in range(left["size"]):
        if left_map[i] != NONE:
            row, inner = divmod(i, step["inner"])
            partners[i], slots[i] = row // step["rows"] * step["inner"] + inner, left_map[i]
            following[i], heads[row] = heads[row], i


@kernel
def _add_products(draft: Any, step: Any, right_map: Array, scratch: Array) -> None:
    partners, slots, following, heads, made = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    columns = step["columns"]
    _open(draft, MULTIPLY, NONE)
    for row in range(step["batch"] * step["rows"]):
        for column in range(columns):
            slot, i = NONE, heads[row]
            while i != NONE:
                other = right_map[partners[i] * columns + column]
                if other != NONE:
                    if slot == NONE:
                        slot = _take_slot(draft[2][0])
                    _add_term(draft, slot, slots[i], other)
                i = following[i]
            made[row * columns + column] = slot
