"""Exact probabilities for every square, from a network that is built and asked as any user's would be."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from types import MappingProxyType

import oddsmith as od
from oddsmith.wumpus.knowledge import Knowledge, Squares
from oddsmith.wumpus.rules import START, Square, squares

Chances = Mapping[Square, float]

SMALL = 8  # Positions recur on boards up to this size, so their answers are worth keeping. On others, only the last.


class Beliefs:
    """Read-only mappings from every square to a probability, given what is known."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge

    @cached_property
    def pit(self) -> Chances:
        """The probability of a pit on each square."""
        known = self.knowledge
        ask = _kept_pits if known.size <= SMALL else _last_pits
        chances = ask(known.size, known.pit_probability, known.suspects)
        return MappingProxyType(chances | dict.fromkeys(known.pitless, 0.0))

    @cached_property
    def wumpus(self) -> Chances:
        """Of the live wumpus, so zero everywhere once it is dead."""
        return self._somewhere("Wumpus", self.knowledge.lairs)

    @cached_property
    def gold(self) -> Chances:
        """Zero everywhere once it is taken."""
        known = self.knowledge
        places = frozenset([known.gold]) if known.gold else squares(known.size) - known.visited
        return self._somewhere("Gold", frozenset() if known.has_gold else places)

    @cached_property
    def risk(self) -> Chances:
        """Of dying on entering. No percept ties the pits to the wumpus, so they stay independent."""
        wumpus = self.wumpus
        return MappingProxyType({square: pit + (1 - pit) * wumpus[square] for square, pit in self.pit.items()})

    def _somewhere(self, name: str, places: Squares) -> Chances:
        known = self.knowledge
        ask = _kept_place if known.size <= SMALL else _last_place
        return MappingProxyType(ask(known.size, known.pit_probability, name, places))


@lru_cache(8)
def _network(size: int, pit_probability: float) -> od.Network:
    """The cave before any percept. Percepts are evidence on it: a breeze is "a pit here or there"."""
    places = list(_names(size).values())
    pits = [od.Chance(f"Pit{place}", pit_probability) for place in places]
    return od.Network([*pits, od.Chance("Wumpus", places), od.Chance("Gold", places)])


@lru_cache(8)
def _names(size: int) -> dict[Square, str]:
    return {(x, y): f"_{x}_{y}" for x, y in sorted(squares(size) - {START})}


def _pits(size: int, pit_probability: float, suspects: frozenset[Squares]) -> dict[Square, float]:
    names = _names(size)
    breezes = sorted(" or ".join(f"Pit{names[square]}" for square in sorted(group)) for group in suspects)
    marginals = _network(size, pit_probability).marginals(given=breezes)
    return {START: 0.0} | {square: pit[True] for square, pit in zip(names, marginals.values(), strict=False)}


def _place(size: int, pit_probability: float, name: str, places: Squares) -> dict[Square, float]:
    if not places:
        return dict.fromkeys([START, *_names(size)], 0.0)
    names = _names(size)
    answer = _network(size, pit_probability).distribution(name, given={name: [names[place] for place in places]})
    return {START: 0.0} | dict(zip(names, answer.values(), strict=True))


_kept_pits, _last_pits = lru_cache(2**13)(_pits), lru_cache(2)(_pits)
_kept_place, _last_place = lru_cache(2**12)(_place), lru_cache(2)(_place)
