"""Where a planned table's entries are, and where they come from.

`plan` is (tables, axes, variables, live, offsets), and `functions` is (factors, scopes, outputs, sizes).
"""

from typing import Any

from numpy import uint64 as index

from oddsmith.engine.graph import NONE, Array
from oddsmith.engine.jit import allocating, inlined, kernel, viewing
from oddsmith.engine.plan import STEP

BLOCK = 128  # entries that the inner loop of a gather should cover


@viewing
def entries_of(table: Any, stored: Array) -> Array:
    return stored[table["place"] : table["place"] + table["size"]]


@kernel
def walk(plan: Any, table: Any) -> tuple[int, int]:
    """List where a table's entries come from, as inner offsets followed by outer ones, and count both."""
    _, axes, variables, live, offsets = plan
    position, outer, inner = table["last"] - 1, 1, 1
    offsets[0] = 0
    while position >= table["first"] and inner < BLOCK:
        inner = _expand(offsets, inner, table, axes[position], variables, live)
        position -= 1
    offsets[inner] = table["origin"]
    while position >= table["first"]:
        outer = _expand(offsets[inner:], outer, table, axes[position], variables, live)
        position -= 1
    return outer, inner


@inlined
def _expand(offsets: Array, count: int, table: Any, axis: Any, variables: Array, live: Array) -> int:
    first = variables[axis["variable"]]["first"]
    states = live[first : first if table["kind"] == STEP else first + axis["size"]]
    return _add_axis(offsets, count, states, axis["size"], axis["stride"])


@kernel
def list_ones(plan: Any, functions: Any, step: Any) -> tuple[int, int]:
    """For each 1 in a function's table, list the row of the result, and from `half` on, of the right table."""
    tables, axes, variables, live, offsets = plan
    factors, scopes, outputs, sizes = functions
    function, half = tables[step["left"]], len(offsets) // 2
    sources, positions = offsets[:half], offsets[half:]
    sources[0], positions[0] = function["origin"], 0
    count, stride, output_stride = 1, 1, 0
    for i in range(function["last"] - 1, function["first"] - 1, -1):
        if axes[i]["stride"]:
            _add_axis(positions, count, live[:0], axes[i]["size"], stride)
            count = _expand(sources, count, function, axes[i], variables, live)
        else:
            output_stride = stride
        stride *= axes[i]["size"]
    output = scopes[factors[function["factor"]]["last"] - 1]
    states = live[variables[output]["first"] : variables[output]["first"] + sizes[output]]
    found = 0
    for n in range(count):
        rank = _position(states, outputs[sources[n]])
        if rank != NONE:
            row, inner = divmod(positions[n] + rank * output_stride, step["inner"])
            sources[found], positions[found] = row, row // step["rows"] * step["inner"] + inner
            found += 1
    return found, half


@allocating
def ones_of(plan: Any, functions: Any, step: int) -> tuple[Array, Array]:
    """The two lists of `list_ones`, for a caller in plain Python."""
    count, half = list_ones(plan, functions, plan[0][step])
    return plan[4][:count], plan[4][half : half + count]


@inlined
def _position(states: Array, state: int) -> int:
    low, high = max(0, state - (states[-1] + 1 - len(states))), min(state, len(states) - 1)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if states[middle] < state else (low, middle)
    return low if low == high and states[low] == state else NONE


@inlined
def _add_axis(offsets: Array, count: int, states: Any, size: int, stride: int) -> int:
    """Put one more axis in front of the `count` offsets listed so far. `states` may skip some, or be empty."""
    for position in range(size - 1, -1, -1):
        start = (states[position] if len(states) else position) * stride
        for j in range(index(count)):
            offsets[index(position * count) + j] = offsets[j] + start
    return count * size
