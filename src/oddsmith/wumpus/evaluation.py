"""How well players score: exactly over all worlds, or on the same seeded ones."""

import math
import statistics
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from oddsmith.wumpus.agents import Agent
from oddsmith.wumpus.bits import LARGEST_SOLVED
from oddsmith.wumpus.branching import UNREPEATABLE, Branches, Inexact
from oddsmith.wumpus.game import Game, Player, introduce, play
from oddsmith.wumpus.rules import PIT_PROBABILITY, WumpusError, check_probability, check_size
from oddsmith.wumpus.world import World

Progress = Callable[[str, float], object]

GAMES = 2000
REPEATS = 50  # worlds that a stranger plays twice, to show that it is deterministic


class Result(NamedTuple):
    """A player's mean score, and its `difference` from the first player's. Errors are standard errors, 0 if exact."""

    mean: float
    error: float
    difference: float
    difference_error: float
    won: float
    died: float


class Evaluation(NamedTuple):
    """`games` is None if the results are exact. `note` says why they are not, if they were meant to be."""

    results: dict[str, Result]
    games: int | None
    note: str = ""


def evaluate(
    players: Mapping[str, Player],
    size: int = 4,
    games: int | None = None,
    seed: int = 0,
    pit_probability: float = PIT_PROBABILITY,
    progress: Progress = lambda name, done: None,
) -> Evaluation:
    """Compare named players: exactly up to 4 × 4, unless `games` is given, and otherwise on the same worlds.

    Those are `World.random(size, seed + i)`. `progress` is told a player's name and the fraction of its work done.
    """
    size, pit_probability = check_size(size), check_probability(pit_probability)
    if not isinstance(players, Mapping) or not players:
        raise WumpusError('Give the players by name, such as {"best": wumpus.agent("best")}.')
    if games is not None and (not isinstance(games, int) or games < 2):
        raise WumpusError(f"A standard error needs at least 2 games, not {games!r}.")

    def sampled(player: Player, count: int) -> Iterable[tuple[Game, float]]:
        for number in range(seed, seed + count):
            yield play(World.random(size, number, pit_probability), player), 1 / count

    def exact(player: Player) -> Iterable[tuple[Game, float]]:
        if not isinstance(player, Agent):
            first, second = ([game.actions for game, _ in sampled(player, REPEATS)] for _ in range(2))
            if first != second:
                raise Inexact(UNREPEATABLE)
        introduce(player, size)
        return Branches(player, size, pit_probability)

    note, tallies = "", {}
    if games is None and size <= LARGEST_SOLVED:
        try:
            # Strangers go first, since one of them may force everyone to be sampled.
            for name in sorted(players, key=lambda name: isinstance(players[name], Agent)):
                tallies[name] = _tally(name, exact(players[name]), progress)
            return Evaluation(_results({name: tallies[name] for name in players}, sampled=False), None)
        except Inexact as reason:
            note = f"{name} cannot be scored exactly: {reason}."
    games = games or GAMES
    tallies = {name: _tally(name, sampled(player, games), progress) for name, player in players.items()}
    return Evaluation(_results(tallies, sampled=True), games, note)


class _Tally(NamedTuple):
    scores: list[int]
    mean: float
    won: float
    died: float


def _tally(name: str, games: Iterable[tuple[Game, float]], progress: Progress) -> _Tally:
    scores, weighted, done, won, died = [], [], 0.0, 0.0, 0.0
    for game, weight in games:
        scores.append(game.score)
        weighted.append(weight * game.score)
        done += weight
        won += weight * (game.outcome == "won")
        died += weight * (game.outcome in ("fell", "eaten"))
        progress(name, done)
    return _Tally(scores, math.fsum(weighted), won, died)


def _results(tallies: dict[str, _Tally], sampled: bool) -> dict[str, Result]:
    first, results = next(iter(tallies.values())), {}
    for name, (scores, mean, won, died) in tallies.items():
        error = paired = 0.0
        if sampled:
            error, paired = _error(scores), _error([a - b for a, b in zip(scores, first.scores, strict=True)])
        results[name] = Result(mean, error, mean - first.mean, paired, won, died)
    return results


def _error(values: list[int]) -> float:
    return statistics.stdev(values) / math.sqrt(len(values))
