"""One game, a step at a time."""

from typing import Literal, Protocol

from oddsmith.wumpus.beliefs import Beliefs
from oddsmith.wumpus.knowledge import Knowledge
from oddsmith.wumpus.rules import (
    ARROW,
    DEATH,
    GOLD,
    MOST_ACTIONS,
    PIT_PROBABILITY,
    START,
    Action,
    Percept,
    Pose,
    WumpusError,
    check_probability,
    moved,
)
from oddsmith.wumpus.world import World

Outcome = Literal["won", "left", "fell", "eaten", "timed out"]


class Player(Protocol):
    """Anything that can play: it sees percepts and nothing else.

    If it has `expect`, that is first given the board's size, and if it has `finish`, that is given the score.
    """

    def reset(self) -> None:
        """Get ready for a new game."""

    def act(self, percept: Percept) -> Action:
        """The next action, given what the last one led to."""


class Game:
    """A world, and a player's progress through it. `pit_probability` is what the player believes at the start."""

    def __init__(self, world: World, pit_probability: float = PIT_PROBABILITY) -> None:
        if not isinstance(world, World):
            raise WumpusError(f"A game needs a World, not {world!r}.")
        self.world = world
        self.pose = Pose()
        self.percept = world.sensed(START)
        self.knowledge = Knowledge.start(world.size, check_probability(pit_probability), self.percept)
        self.actions: tuple[Action, ...] = ()
        self.score = 0
        self.outcome: Outcome | None = None

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return self.outcome is not None

    @property
    def beliefs(self) -> Beliefs:
        """What the percepts say of every square. After a death, they are those before the fatal step."""
        return Beliefs(self.knowledge)

    def step(self, action: Action | int | str) -> Percept:
        """Take an action, given as an Action, its number, its name or its initial, and return the next percept."""
        if self.outcome:
            raise WumpusError(f"The game ended after {len(self.actions)} actions, so there can be no more.")
        action, world, known = Action.read(action), self.world, self.knowledge
        pose = moved(self.pose, action, world.size)
        shot = action is Action.SHOOT and known.has_arrow
        stench, breeze, glitter, *_ = world.sensed(pose.square)
        percept = Percept(
            stench,
            breeze,
            glitter and not known.has_gold and action is not Action.GRAB,
            bump=action is Action.FORWARD and pose == self.pose,
            scream=shot and world.wumpus in pose.line(world.size),
        )
        if pose.square in world.pits or (pose.square == world.wumpus and known.lairs):
            self.outcome = "fell" if pose.square in world.pits else "eaten"
            self.score -= DEATH
        elif action is Action.CLIMB and pose.square == START:
            self.outcome = "won" if known.has_gold else "left"
            self.score += GOLD * known.has_gold
        else:
            self.knowledge = known.after(action, percept)
        self.pose, self.percept, self.actions = pose, percept, (*self.actions, action)
        self.score -= ARROW if shot else 1
        if len(self.actions) == MOST_ACTIONS and not self.outcome:
            self.outcome = "timed out"
        return percept


def introduce(player: Player, size: int) -> None:
    if not (hasattr(player, "reset") and hasattr(player, "act")):
        raise WumpusError(f'A player has the methods reset and act, as wumpus.agent("best") does. {player!r} does not.')
    if expect := getattr(player, "expect", None):
        expect(size)


def play(world: World, player: Player) -> Game:
    """Reset the player, let it play to the end, and return the finished game."""
    game = Game(world, getattr(player, "pit_probability", PIT_PROBABILITY))
    introduce(player, world.size)
    player.reset()
    while not game.over:
        game.step(player.act(game.percept))
    if finish := getattr(player, "finish", None):
        finish(game.score)
    return game
