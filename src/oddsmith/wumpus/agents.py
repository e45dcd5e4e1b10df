"""The agents. Each is a function from knowledge to deeds; the walking and the remembering are shared."""

import re
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import NamedTuple

import oddsmith as od
from oddsmith.wumpus.beliefs import Beliefs
from oddsmith.wumpus.bits import LARGEST_SOLVED
from oddsmith.wumpus.knowledge import Knowledge
from oddsmith.wumpus.lookahead import promising_deeds
from oddsmith.wumpus.picture import percent
from oddsmith.wumpus.policy import optimal_deeds
from oddsmith.wumpus.routes import LEAVING, TIE, Deed, Deeds, Route, at, best_route, entering, shots
from oddsmith.wumpus.rules import (
    GOLD,
    LARGEST,
    PIT_PROBABILITY,
    Action,
    Percept,
    Square,
    WumpusError,
    check_probability,
    check_size,
)

AGENTS = ("logical", "least-risk", "best")
OTHER_SIZES = 16  # tried when the percepts do not fit the size given


class Advice(NamedTuple):
    """The next action and why. It starts the `route`, which ends by entering or acting on the `target`."""

    action: Action
    reason: str
    route: tuple[Action, ...]
    target: Square


class Agent(ABC):
    """Sees only percepts. If they show that the board is not of the size given, it takes the nearest that fits.

    Without a size, it takes the one that `play` or `evaluate` tells it, or else 4.
    """

    def __init__(self, size: int | None = None, pit_probability: float = PIT_PROBABILITY) -> None:
        self.size, self._sized = check_size(4 if size is None else size), size is not None
        self.pit_probability = check_probability(pit_probability)
        self.reset()

    def expect(self, size: int) -> None:
        """Hear the size of the next board. An agent that was made for one size keeps to it."""
        self.size = self.size if self._sized else size

    def reset(self) -> None:
        """Forget the last game."""
        self.knowledge: Knowledge | None = None
        self._percepts: tuple[Percept, ...] = ()
        self._actions: tuple[Action, ...] = ()
        self._route: tuple[Action, ...] = ()

    def act(self, percept: Percept) -> Action:
        """The next action, given what the last one led to."""
        before = self.knowledge
        self.knowledge = known = self._learn(percept)
        if not (before and self._route and (before.size, before.visited) == (known.size, known.visited)):
            self._route = self._plan(known).actions
        action, self._route = self._route[0], self._route[1:]
        self._percepts, self._actions = (*self._percepts, percept), (*self._actions, action)
        return action

    def advise(self, knowledge: Knowledge) -> Advice:
        """What this agent would do in any position, whoever played up to it. The agent does not change."""
        if not isinstance(knowledge, Knowledge):
            raise WumpusError(f"Advice is about a game's .knowledge, not a {type(knowledge).__name__}.")
        route = self._plan(knowledge)
        pose, action, _ = route.deed
        target = pose.ahead if action is Action.FORWARD else pose.square
        return Advice(route.actions[0], self._reason(knowledge, route), route.actions, target)

    @abstractmethod
    def _deeds(self, known: Knowledge) -> Deeds:
        """What to choose among, while the gold is still to be found."""

    @abstractmethod
    def _motive(self, known: Knowledge, route: Route) -> str:
        """Why this agent leaves, shoots or takes a risk."""

    def _plan(self, known: Knowledge) -> Route:
        if not known.gold:
            return best_route(known.pose, self._deeds(known), known.visited, known.size)
        deeds = LEAVING if known.has_gold else at(known.gold, Action.GRAB)
        return best_route(known.pose, deeds, known.pitless - known.lairs, known.size)

    def _reason(self, known: Knowledge, route: Route) -> str:
        (pose, action, _), beliefs = route.deed, Beliefs(known)
        if action is Action.GRAB:
            return f"Take the gold at {pose.square}."
        if action is Action.CLIMB:
            return "Carry the gold out." if known.has_gold else f"Leave. {self._motive(known, route)}"
        if action is Action.SHOOT:
            hit = sum(beliefs.wumpus[square] for square in pose.line(known.size))
            aim = f"Shoot {pose.facing.name.lower()} from {pose.square}, with a {percent(hit)} chance of a kill."
            return f"{aim} {self._motive(known, route)}"
        if risk := beliefs.risk[pose.ahead]:
            return f"Enter {pose.ahead}, at a risk of {percent(risk)}. {self._motive(known, route)}"
        return f"Enter {pose.ahead}, which is provably safe."

    def _learn(self, percept: Percept) -> Knowledge:
        try:
            if self.knowledge:
                return self.knowledge.after(self._actions[-1], percept)
            return Knowledge.start(self.size, self.pit_probability, percept)
        except od.ImpossibleEvidence:
            first, *rest = (*self._percepts, percept)
            for size in sorted(range(2, LARGEST + 1), key=lambda size: abs(size - self.size))[:OTHER_SIZES]:
                with suppress(od.ImpossibleEvidence):
                    known = Knowledge.start(size, self.pit_probability, first)
                    for step in zip(self._actions, rest, strict=True):
                        known = known.after(*step)
                    return known
            raise


class Threshold(Agent):
    """Safe squares; then the arrow, to clear one; then the least risky square, if its risk is within the limit."""

    def __init__(self, size: int | None = None, pit_probability: float = PIT_PROBABILITY, limit: float = 0) -> None:
        super().__init__(size, pit_probability)
        self.limit = limit

    def _deeds(self, known: Knowledge) -> Deeds:
        beliefs = Beliefs(known)
        least, safest = _safest(beliefs)
        if least:
            blocked = frozenset(square for square in known.frontier if not beliefs.pit[square])
            if aims := shots(known, blocked):
                return tuple(Deed(pose, Action.SHOOT) for pose in aims)
        return safest if not least or (self.limit and least < min(self.limit + TIE, 1 - TIE)) else LEAVING

    def _motive(self, known: Knowledge, route: Route) -> str:
        if route.deed.action is Action.SHOOT:
            return "Hit or miss, that makes a square safe."
        if route.deed.action is Action.FORWARD:
            return f"That is the least, and within the limit of {percent(self.limit)}."
        return f"The least risk on the frontier is {percent(_safest(Beliefs(known))[0])}."


class LeastRisk(Agent):
    """The lecture's rule: enter the square least likely to kill. It never shoots, and leaves only certain death."""

    def _deeds(self, known: Knowledge) -> Deeds:
        least, safest = _safest(Beliefs(known))
        return safest if least < 1 - TIE else LEAVING

    def _motive(self, known: Knowledge, route: Route) -> str:
        return "Every way on is certain death." if route.deed.action is Action.CLIMB else "No square is safer."


class Best(Agent):
    """Maximises the expected score: exactly on small boards, and by looking ahead on larger ones."""

    def _deeds(self, known: Knowledge) -> Deeds:
        return optimal_deeds(known) if known.size <= LARGEST_SOLVED else promising_deeds(known)

    def _plan(self, known: Knowledge) -> Route:
        if known.has_gold and known.size <= LARGEST_SOLVED:  # Even the way home may hold a gamble.
            return best_route(known.pose, optimal_deeds(known), known.visited, known.size)
        return super()._plan(known)

    def _motive(self, known: Knowledge, route: Route) -> str:
        if route.deed.action is Action.CLIMB:
            return "No step or shot is expected to repay its cost and risk."
        leaving = best_route(known.pose, LEAVING, known.visited, known.size).worth + GOLD * known.has_gold
        worth = f"{route.worth:.1f}" if known.size <= LARGEST_SOLVED else f"about {route.worth:.0f}"
        return f"That is worth {worth} from here on, against {leaving:.0f} for leaving."


def agent(name: str = "best", size: int | None = None, pit_probability: float = PIT_PROBABILITY) -> Agent:
    """An agent by name: "logical", "least-risk", "best", or "threshold-0.2" for one that accepts a risk of 0.2."""
    kinds: dict[str, type[Agent]] = dict(zip(AGENTS, (Threshold, LeastRisk, Best), strict=True))
    spelt = re.sub(r"[_ ]", "-", str(name).strip().lower())
    if spelt in kinds:
        return kinds[spelt](size, pit_probability)
    if limit := re.fullmatch(r"threshold-(0|1|1\.0+|0?\.\d+)", spelt):
        return Threshold(size, pit_probability, float(limit[1]))
    raise WumpusError(
        f"There is no agent {name!r}. There are {', '.join(AGENTS)}, and threshold-R for a risk R from 0 to 1."
    )


def _safest(beliefs: Beliefs) -> tuple[float, Deeds]:
    """The least risk on the frontier, and the steps that run it."""
    known, risk = beliefs.knowledge, beliefs.risk
    frontier = sorted(known.frontier)
    least = min(risk[square] for square in frontier)
    ties = [square for square in frontier if risk[square] <= least * (1 + TIE)]
    return least, tuple(deed for square in ties for deed in entering(square, known))
