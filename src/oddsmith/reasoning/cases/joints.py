"""A joint table from a table of probabilities, of counts, or of raw cases."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from oddsmith.engine.graph import Array, Factor, Graph
from oddsmith.engine.numbers import smoothed
from oddsmith.errors import ModelError
from oddsmith.language.spelling import listing, quote, show
from oddsmith.language.values import State, fold
from oddsmith.language.vocabulary import Vocabulary
from oddsmith.nodes.assembly import declared
from oddsmith.nodes.rows import MOST_ROUNDING, check_names
from oddsmith.nodes.tables import shape_of
from oddsmith.reasoning.cases.discovery import seen_in, states_of
from oddsmith.reasoning.cases.learning import Settings, check_amount, estimate
from oddsmith.reasoning.cases.matching import is_marker, number_in, read_cases
from oddsmith.reasoning.cases.parts import parts_of
from oddsmith.reasoning.cases.sheets import Column, Sheet, sheet_of
from oddsmith.reasoning.domain import Domain

PROBABILITIES = re.compile(r"p|pr|prob|probability|p ?\(.*\)")
COUNTS = re.compile(r"counts?|freq|frequency")
PERHAPS_COUNTS = re.compile(r"n|weight|cases")  # These may as well be variables.


def tabulate(table: Any, weights: str | bool, prior: float) -> tuple[dict[str, tuple[State, ...]], Array]:
    """States and probabilities. `weights` names their column, or is True to look for it, or False for raw cases."""
    check_amount("prior", prior)
    sheets = [sheet for sheet in parts_of(table).each(_headed) if len(sheet.labels)]
    if not sheets:
        raise ModelError("The table has no rows.")
    headers = check_names(sheets[0].headers)
    column = _find_weights(sheets, headers, weights)
    names = {at: name for at, name in enumerate(headers) if at != column}
    states = {
        name: states_of(name, (seen_in(sheet.columns[at], markers=column is not None) for sheet in sheets))
        for at, name in names.items()
    }
    vocabulary = declared(states)
    shape = shape_of(list(vocabulary))
    if column is None:
        even = Factor(tuple(range(len(shape))), np.full(shape, 1 / math.prod(shape)), conditional=False)
        domain = Domain(vocabulary, Graph.of(shape, [even], exact=False))
        return states, estimate(domain, np.arange(1), iter(sheets), Settings(prior))[0].reshape(shape)

    places, amounts = map(np.concatenate, zip(*(_entries(s, vocabulary, column) for s in sheets), strict=True))
    totals, name = np.bincount(places, amounts, math.prod(shape)), fold(headers[column])
    if not totals.any():
        raise ModelError(f"The column {quote(headers[column])} has only zeros.")
    if weights is True and not COUNTS.fullmatch(name) and len(np.unique(places)) < len(places):
        raise ModelError(
            f"{_first_repeat(sheets, vocabulary, column)} repeats the states of an earlier row. If the column "
            f'{quote(headers[column])} holds counts to add up, name it "count". If it is a variable, name it otherwise.'
        )
    as_given = PROBABILITIES.fullmatch(name) and not prior  # Their sum is then checked, as any joint table's is.
    return states, (totals if as_given else smoothed(totals, prior)).reshape(shape)


def _headed(table: Any) -> Sheet:
    """A column without a header is an index, or what a trailing separator leaves."""
    sheet = sheet_of(table)
    sheet = sheet.condensed(at for at, header in enumerate(sheet.headers) if str(header).strip())
    return sheet._replace(headers=[str(header).strip() for header in sheet.headers])


def _find_weights(sheets: list[Sheet], headers: Sequence[str], weights: str | bool) -> int | None:
    if isinstance(weights, str):
        if weights.strip() not in headers:
            raise ModelError(f"There is no column {quote(weights)}. The columns are {listing(headers)}.")
        return headers.index(weights.strip())
    if not weights or len(headers) < 2:
        return None
    for patterns in ((COUNTS, PROBABILITIES), (PERHAPS_COUNTS,)):
        named = [at for at, header in enumerate(headers) if any(p.fullmatch(fold(header)) for p in patterns)]
        found = [at for at in named if any((_amounts(sheet.columns[at]) >= 0).any() for sheet in sheets)]
        if len(found) > 1:
            raise ModelError(
                f"The weights could be the column {listing((headers[at] for at in found), 'or')}. Keep one."
            )
        if found:
            return found[0]
    return len(headers) - 1 if _sums_to_one(sheets, len(headers) - 1) else None


def _sums_to_one(sheets: list[Sheet], column: int) -> bool:
    amounts = np.concatenate([_amounts(sheet.columns[column]) for sheet in sheets])
    return bool(abs(np.nansum(amounts) - 1) < MOST_ROUNDING and (amounts % 1 > 0).any())


def _amounts(column: Column) -> Array:
    """Each cell as a number, or NaN."""

    def amount(cell: object) -> float:
        percent = isinstance(cell, str) and cell.rstrip().endswith("%")
        number = number_in(str(cell).rstrip()[:-1] if percent else cell)
        return math.nan if number is None or not -1e300 < number < 1e300 else float(number / 100 if percent else number)

    return np.asarray(np.array([amount(cell) for cell in column.values])[column.indices])


def _places(sheet: Sheet, vocabulary: Vocabulary, weights: int) -> tuple[Array, Array]:
    """The rows that are not blank, and where each belongs in the flat joint table."""
    columns = dict(zip((at for at in range(len(sheet.headers)) if at != weights), vocabulary, strict=True))
    codes, own = read_cases(sheet, columns).codes, sheet.columns[weights]
    rows = np.flatnonzero((codes >= 0).any(axis=0) | ~np.array(list(map(is_marker, own.values)))[own.indices])
    for row, at in np.argwhere(codes[:, rows].T < 0)[:1]:
        raise ModelError(f"{sheet.place(rows[row], list(columns)[at])} is empty. Every weight needs all its states.")
    return rows, np.ravel_multi_index(tuple(codes[:, rows]), shape_of(list(vocabulary)))


def _entries(sheet: Sheet, vocabulary: Vocabulary, weights: int) -> tuple[Array, Array]:
    (rows, places), column = _places(sheet, vocabulary, weights), sheet.columns[weights]
    amounts = _amounts(column)[rows]
    for row in rows[~(amounts >= 0)][:1]:
        cell = column.values[column.indices[row]]
        shown = quote("" if cell is None else show(cell))
        raise ModelError(f"{sheet.place(row, weights)} has {shown}, where a plain number, zero or more, belongs.")
    return places, amounts


def _first_repeat(sheets: list[Sheet], vocabulary: Vocabulary, weights: int) -> str:
    met: set[int] = set()
    for sheet in sheets:
        for row, place in zip(*_places(sheet, vocabulary, weights), strict=True):
            if place in met:
                return sheet.place(row)
            met.add(place)
    return "A row"
