"""Shrink a question before planning it: drop the factors and states that cannot affect the answer."""

import numpy as np

from oddsmith.engine.graph import NONE, Array
from oddsmith.engine.jit import allocating, kernel

STATE_BITS = 32


def finding(variable: int, state: int) -> int:
    """One allowed state. A variable that has findings, listed in order of state, has no other states."""
    return variable << STATE_BITS | state


@allocating
def simplify(
    variables: Array, factors: Array, scopes: Array, findings: Array, targets: Array
) -> tuple[Array, Array, Array]:
    """The factors that matter, how many states each variable has left, and which ones.

    A variable that does not matter has size 0. The states left are `live[first:first + size]`.
    """
    sizes = np.zeros(len(variables), np.int64)
    live = np.empty(variables[-1]["first"] + variables[-1]["size"], np.int64)
    reached = np.empty(len(variables), np.int64)
    chosen = np.empty(len(factors), np.int64)
    count = _keep_ancestors(variables, factors, scopes, findings, targets, sizes, live, reached, chosen)
    return chosen[:count], sizes, live


@kernel
def _keep_ancestors(
    variables: Array,
    factors: Array,
    scopes: Array,
    findings: Array,
    targets: Array,
    sizes: Array,
    live: Array,
    reached: Array,
    chosen: Array,
) -> int:
    """A distribution that nothing asked or observed depends on sums to 1, so it is left out."""
    found = count = 0
    for code in findings:
        variable = code >> STATE_BITS
        if sizes[variable] == 0:
            reached[found] = variable
            found += 1
        live[variables[variable]["first"] + sizes[variable]] = code - (variable << STATE_BITS)
        sizes[variable] += 1
    found = _reach(targets, variables, sizes, live, reached, found)
    for index in range(len(factors)):
        factor = factors[index]
        if not factor["conditional"]:
            chosen[count] = index
            count += 1
            found = _reach(scopes[factor["first"] : factor["last"]], variables, sizes, live, reached, found)
    visited = 0
    while visited < found:
        index = variables[reached[visited]]["factor"]
        visited += 1
        if index != NONE:
            chosen[count] = index
            count += 1
            scope = scopes[factors[index]["first"] : factors[index]["last"]]
            found = _reach(scope, variables, sizes, live, reached, found)
    return count


@kernel
def _reach(scope: Array, variables: Array, sizes: Array, live: Array, reached: Array, found: int) -> int:
    for variable in scope:
        if sizes[variable] == 0:
            sizes[variable] = variables[variable]["size"]
            for state in range(sizes[variable]):
                live[variables[variable]["first"] + state] = state
            reached[found] = variable
            found += 1
    return found
