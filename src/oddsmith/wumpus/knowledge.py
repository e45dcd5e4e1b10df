"""All that a player can know: the percepts so far, as constraints on the cave."""

from typing import NamedTuple

import oddsmith as od
from oddsmith.wumpus.rules import START, Action, Percept, Pose, Square, moved, neighbours, squares

Squares = frozenset[Square]


class Knowledge(NamedTuple):
    """An immutable position. Make the first with `start`, and each next one with `after`."""

    size: int
    pit_probability: float
    lairs: Squares  # where the live wumpus may be; none once it is dead
    pose: Pose = Pose()
    visited: Squares = frozenset()
    breezy: Squares = frozenset()
    pitless: Squares = frozenset()  # visited, or beside a square with no breeze
    gold: Square | None = None  # where it glittered
    has_gold: bool = False
    has_arrow: bool = True

    @classmethod
    def start(cls, size: int, pit_probability: float, percept: Percept) -> "Knowledge":
        """What is known on the first square, before any action."""
        return cls(size, pit_probability, squares(size))._entering(Pose(), percept)

    def after(self, action: Action, percept: Percept) -> "Knowledge":
        """The position after surviving an action. Raises ImpossibleEvidence if no cave of this size fits."""
        pose = moved(self.pose, action, self.size)
        if action is Action.FORWARD and percept.bump != (pose == self.pose):
            raise self._impossible(f"{'a' if percept.bump else 'no'} wall at {self.pose.ahead}")
        if pose.square not in self.visited:
            return self._entering(pose, percept)
        if action is Action.GRAB and pose.square == self.gold:
            return self._replace(has_gold=True)
        if action is Action.SHOOT and self.has_arrow:
            line = pose.line(self.size)
            if not (self.lairs & line if percept.scream else self.lairs - line):
                raise self._impossible(f"{'a' if percept.scream else 'no'} scream after the shot")
            return self._replace(has_arrow=False, lairs=frozenset() if percept.scream else self.lairs - line)
        return self._replace(pose=pose)

    @property
    def held(self) -> list[str]:
        """The names of what the player carries."""
        return ["arrow"] * self.has_arrow + ["gold"] * self.has_gold

    @property
    def suspects(self) -> frozenset[Squares]:
        """For each breeze, the squares of which at least one is a pit."""
        return frozenset(neighbours(square, self.size) - self.pitless for square in self.breezy)

    @property
    def frontier(self) -> Squares:
        """The unvisited squares beside a visited one."""
        return frozenset().union(*(neighbours(square, self.size) for square in self.visited)) - self.visited

    def _entering(self, pose: Pose, percept: Percept) -> "Knowledge":
        here, around = pose.square, neighbours(pose.square, self.size)
        known = self._replace(
            pose=pose,
            lairs=self.lairs & around if percept.stench else self.lairs - around - {here},
            visited=self.visited | {here},
            breezy=self.breezy | {here} if percept.breeze else self.breezy,
            pitless=self.pitless.union([here], () if percept.breeze else around),
            gold=here if percept.glitter else self.gold,
        )
        if self.lairs and not known.lairs:
            raise self._impossible(f"{'a' if percept.stench else 'no'} stench at {here}")
        pits_needed = self.pit_probability == 1 and known.pitless != {START}
        if pits_needed or not all(known.suspects) or (percept.breeze and self.pit_probability == 0):
            raise self._impossible(f"{'a' if percept.breeze else 'no'} breeze at {here}")
        if known.gold == START or (known.gold is None and len(known.visited) == self.size**2):
            raise self._impossible(f"{'a' if percept.glitter else 'no'} glitter at {here}")
        return known

    def _impossible(self, finding: str) -> od.ImpossibleEvidence:
        cave = f"{self.size} × {self.size} cave with pit probability {self.pit_probability:g}"
        return od.ImpossibleEvidence(f"No {cave} fits the percepts so far and {finding}.", [finding])
