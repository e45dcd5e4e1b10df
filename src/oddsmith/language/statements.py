"""Statements about probabilities, such as "P(s | m) = 0.7", and the variables that they mention."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from oddsmith.errors import QueryError
from oddsmith.language.parser import parse_statement
from oddsmith.language.spelling import quote
from oddsmith.language.syntax import ATOMS, Expression, Question
from oddsmith.language.values import BOOLEAN, as_truth, fold, loosely

OTHER = "anything else"


class Claim(NamedTuple):
    """`constant` plus each coefficient times its probability, in `relation` to zero. All have one condition."""

    text: str
    terms: list[tuple[Fraction, Question]]
    constant: Fraction
    relation: str

    @property
    def given(self) -> tuple[Expression, ...]:
        return self.terms[0][1].given


def read_statements(statements: str | Iterable[str]) -> list[Claim]:
    """One text may hold several statements, on lines of their own."""
    texts = [statements] if isinstance(statements, str) or not isinstance(statements, Iterable) else list(statements)
    if not all(isinstance(text, str) for text in texts):
        raise QueryError('Statements are text, such as "P(a | b) = 0.7".')
    return [claim for text in texts for line in re.findall(r"\S.*", text) for claim in _claims(line.strip())]


def _claims(text: str) -> Iterator[Claim]:
    for left, relation, right in parse_statement(text):
        if relation not in {"=", "<=", ">="}:
            raise QueryError(f"In {quote(text)}: use =, <= or >=, not {relation}.")
        addends = [*left, *((-coefficient, question) for coefficient, question in right)]
        terms = [(coefficient, question) for coefficient, question in addends if question]
        if not terms:
            raise QueryError(f"In {quote(text)}: each comparison needs a P(...).")
        if len({frozenset(part.text for part in question.given) for _, question in terms}) > 1:
            raise QueryError(f"In {quote(text)}: probabilities that are compared or added must share their condition.")
        yield Claim(text, terms, Fraction(sum(number for number, question in addends if not question)), relation)


def mentioned(expressions: Sequence[Expression], known: Mapping[str, Iterable[Any]]) -> dict[str, list[Any]]:
    """The states of the variables that are `known`, and of any others that the expressions imply."""
    states = {name: list(own) for name, own in known.items()}
    closed = {fold(str(name)) for name in states}
    names: dict[str, str] = {}
    compared: dict[str, dict[object, str]] = {}
    alone: dict[str, Expression] = {}
    waiting = list(reversed(expressions))
    while waiting:
        expression = waiting.pop()
        subject, *options = expression.parts if expression.kind in {"=", "!=", "in"} else [expression]
        if subject.kind not in {"word", "quoted"} or any(option.kind not in ATOMS for option in options):
            waiting += reversed(expression.parts)
        elif (key := fold(subject.word)) not in closed:
            names.setdefault(key, subject.word)
            for option in options:
                compared.setdefault(key, {}).setdefault(loosely(option.word), option.word)
            if not options:
                alone[key] = subject
    for key, own in compared.items():
        if both := [word for word in own.values() if fold(word) in compared.keys() | closed]:
            raise QueryError(f"{quote(both[0])} is used as a variable and as a state. Declare the variables' states.")
        states[names[key]] = [*BOOLEAN] if None not in map(as_truth, own.values()) else [*own.values(), OTHER]
    all_states = {loosely(state) for own in states.values() for state in own}
    for key, word in alone.items():
        if (
            key not in compared
            and key not in all_states
            and (word.kind, key) not in {("word", "true"), ("word", "false")}
        ):
            states[names[key]] = [*BOOLEAN]
    return states or {OTHER: [OTHER]}
