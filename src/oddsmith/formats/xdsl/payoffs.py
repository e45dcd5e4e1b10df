"""Arithmetic on utilities. Sums and multiples stay separate small tables; anything else needs one table over all."""

import math
from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np

from oddsmith.engine.graph import Array
from oddsmith.formats.shared.draft import Draft

TERM_COST = 20  # in table entries, so that the limit on those also bounds the number of small tables


class Term(NamedTuple):
    """A table with an axis for each name."""

    names: tuple[str, ...]
    table: Array


Payoff = dict[str, Term]  # a sum of terms, each under the name of the utility that it came from


class Payoffs:
    """The operations, as done for one node of a draft."""

    def __init__(self, draft: Draft, at: int, name: str) -> None:
        self.draft, self.at, self.name = draft, at, name

    def constant(self, number: float) -> Payoff:
        return {self.name: Term((), np.array(number))}

    def add_to(self, total: Payoff, more: Payoff) -> None:
        for name, term in more.items():
            total[name] = self._joined(np.add, total[name], term) if name in total else term

    def scaled(self, payoff: Payoff, factor: Term, how: Callable[..., Array] = np.multiply) -> Payoff:
        return {name: self._joined(how, term, factor) for name, term in payoff.items()}

    def applied(self, function: Callable[..., Array], *payoffs: Payoff) -> Payoff:
        return {self.name: self._joined(function, *map(self.whole, payoffs))}

    def whole(self, payoff: Payoff) -> Term:
        return reduce(lambda a, b: self._joined(np.add, a, b), payoff.values(), Term((), np.array(0.0)))

    def _joined(self, function: Callable[..., Array], *terms: Term) -> Term:
        names = tuple(dict.fromkeys(name for term in terms for name in term.names))
        shape = self.draft.shape(self.at, self.name, names)
        self.draft.imply(self.at, self.name, math.prod(shape) + TERM_COST)
        if any(len(set(term.names)) < len(term.names) for term in terms):
            raise self.draft.source.model_error(self.at, self.name, "It combines a table that has a parent twice.")
        with np.errstate(all="ignore"):  # The network refuses a result that is not finite, and names the row.
            return Term(names, np.asarray(function(*(_spread(term, names) for term in terms)), float))


def _spread(term: Term, names: tuple[str, ...]) -> Array:
    """The table with an axis for each of these names, of length 1 for those that it lacks."""
    own = [*term.names, *(name for name in names if name not in term.names)]
    return term.table[(..., *[None] * (len(names) - len(term.names)))].transpose([own.index(name) for name in names])
