"""The board, the actions and the percepts, as Holder's simulator defines them."""

from enum import IntEnum
from functools import lru_cache
from numbers import Integral, Real
from typing import NamedTuple

import oddsmith as od

Square = tuple[int, int]

START = (1, 1)
PIT_PROBABILITY = 0.2
GOLD = 1000
DEATH = 1000
ARROW = 10  # in all, with the action that shoots it
MOST_ACTIONS = 1000
LARGEST = 256


class WumpusError(od.OddsmithError):
    """A world, a move or an agent breaks the rules of the game."""


class Action(IntEnum):
    """What a player can do, numbered as in the simulator."""

    FORWARD = 0
    LEFT = 1
    RIGHT = 2
    GRAB = 3
    SHOOT = 4
    CLIMB = 5

    @classmethod
    def read(cls, action: object) -> "Action":
        """An action from its number, its name or its initial."""
        if isinstance(action, cls):
            return action
        for known in cls:
            if isinstance(action, str) and action.strip().upper() in (known.name, known.name[0], str(known.value)):
                return known
            if _whole(action) and action == known.value:
                return known
        raise WumpusError(
            f"{action!r} is not an action. They are forward, left, right, grab, shoot and climb, numbered 0 to 5."
        )


class Percept(NamedTuple):
    """What a player senses on a square, and of its last action."""

    stench: bool = False
    breeze: bool = False
    glitter: bool = False
    bump: bool = False
    scream: bool = False

    @property
    def sensed(self) -> list[str]:
        """The names of the senses that are true."""
        return [sense for sense, present in self._asdict().items() if present]


class Facing(IntEnum):
    """A direction on the board."""

    RIGHT = 0
    UP = 1
    LEFT = 2
    DOWN = 3


_FACINGS = tuple(Facing)
_STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1))


class Pose(NamedTuple):
    """Where a player stands, and which way it faces."""

    square: Square = START
    facing: Facing = Facing.RIGHT

    @property
    def ahead(self) -> Square:
        """The square in front, which may be off the board."""
        (x, y), (dx, dy) = self.square, _STEPS[self.facing]
        return x + dx, y + dy

    def line(self, size: int) -> frozenset[Square]:
        """The squares that an arrow would cross."""
        (x, y), (dx, dy) = self.square, _STEPS[self.facing]
        return squares(size).intersection((x + dx * n, y + dy * n) for n in range(1, size))


@lru_cache(2**16)
def moved(pose: Pose, action: Action, size: int) -> Pose:
    if action is Action.FORWARD and pose.ahead in squares(size):
        return Pose(pose.ahead, pose.facing)
    if action in (Action.LEFT, Action.RIGHT):
        return Pose(pose.square, _FACINGS[(pose.facing + (1 if action is Action.LEFT else -1)) % 4])
    return pose


@lru_cache(16)
def squares(size: int) -> frozenset[Square]:
    return frozenset((x, y) for x in range(1, size + 1) for y in range(1, size + 1))


@lru_cache(2**16)
def poses(square: Square) -> tuple[Pose, ...]:
    return tuple(Pose(square, facing) for facing in Facing)


@lru_cache(2**16)
def neighbours(square: Square, size: int) -> frozenset[Square]:
    return squares(size).intersection(pose.ahead for pose in poses(square))


def check_size(size: object) -> int:
    if not _whole(size) or not 2 <= size <= LARGEST:  # type: ignore[operator]
        raise WumpusError(f"The size must be a whole number from 2 to {LARGEST}, not {size!r}.")
    return int(size)  # type: ignore[call-overload, no-any-return]


def check_probability(probability: object) -> float:
    if not isinstance(probability, Real) or not 0 <= float(probability) <= 1:
        raise WumpusError(f"The pit probability must be a number from 0 to 1, not {probability!r}.")
    return float(probability)


def check_square(square: object, size: int, thing: str) -> Square:
    if not isinstance(square, tuple | list) or len(square) != 2 or not all(map(_whole, square)):
        raise WumpusError(f"The square of {thing} must be two whole numbers (x, y), not {square!r}.")
    place = int(square[0]), int(square[1])
    if place not in squares(size):
        raise WumpusError(f"There is {thing} at {place}, off the board: x and y run from 1 to {size}.")
    if place == START:
        raise WumpusError(f"There is {thing} at {START}, where the agent starts. That square must be empty.")
    return place


def _whole(number: object) -> bool:
    return type(number) is int or (isinstance(number, Integral) and not isinstance(number, bool))
