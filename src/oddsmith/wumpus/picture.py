"""A game as plain text."""

from oddsmith.wumpus.game import Game
from oddsmith.wumpus.routes import TIE
from oddsmith.wumpus.rules import Square

ARROWS = "→↑←↓"
CELL = 7
VIEW = 10  # squares a side, which fits 80 columns


def picture(game: Game) -> str:
    """The risk on each unvisited square, around the player on a large board. A finished game shows the truth."""
    risk = None if game.over else game.beliefs.risk
    columns, rows = (_window(centre, game.world.size) for centre in game.pose.square)

    def cell(square: Square) -> str:
        marks = [ARROWS[game.pose.facing]] * (square == game.pose.square)
        if square in game.knowledge.visited:
            marks.append(_sensed(game, square))
        elif risk:
            marks.append(percent(risk[square]))
        if game.over:
            marks.append(_contents(game, square))
        return " ".join(filter(None, marks)) or "·" * (square in game.knowledge.visited)

    def line(label: object, cells: list[str], edge: str) -> str:
        return f"{label:>3} {edge}" + "".join(f"{text:^{CELL}}" for text in cells) + edge

    rule = "─" * CELL * len(columns)
    board = [line(y, [cell((x, y)) for x in columns], "│") for y in reversed(rows)]
    return "\n".join([f"    ┌{rule}┐", *board, f"    └{rule}┘", line("", list(map(str, columns)), " ").rstrip()])


def percent(chance: float) -> str:
    """Never 0% or 100% for what is not certain."""
    if 0 < chance < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= chance < 1 - TIE else f"{chance:.0%}"


def _window(centre: int, size: int) -> range:
    first = max(1, min(centre - VIEW // 2, size - VIEW + 1))
    return range(first, min(first + VIEW, size + 1))


def _sensed(game: Game, square: Square) -> str:
    stench, breeze, glitter, *_ = game.world.sensed(square)
    return "s" * stench + "b" * breeze + "g" * (glitter and not game.knowledge.has_gold and not game.over)


def _contents(game: Game, square: Square) -> str:
    world = game.world
    gold = square == world.gold and not game.knowledge.has_gold
    return "W" * (square == world.wumpus) + "P" * (square in world.pits) + "G" * gold
