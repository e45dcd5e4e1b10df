"""Words that are not known names, but so nearly are that they were surely meant to be."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from oddsmith.language.values import fold

NEAR = 0.8  # how alike two words must be for one to be a slip for the other


def slips(words: Sequence[str], names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each slip, with the name that it is near. Names that differ in their digits, as X1 and X2 do, are not near."""
    import difflib

    by_digits: dict[str, dict[str, str]] = defaultdict(dict)
    for name in names if words else ():
        digits, letters = _parts(name)
        by_digits[digits][letters] = name
    for word in words:
        digits, letters = _parts(word)
        alike = by_digits[digits] if digits or letters else {}
        near = difflib.get_close_matches(letters, alike, 1, NEAR) or [n for n in alike if _swapped(n, letters)]
        if near:
            yield word, alike[near[0]]


def _parts(name: str) -> tuple[str, str]:
    return re.sub(r"\D", "", name), re.sub(r"[\W\d_]", "", fold(name))


def _swapped(a: str, b: str) -> bool:
    return len(a) == len(b) > 3 and any(a[:i] + a[i + 1] + a[i] + a[i + 2 :] == b for i in range(len(a) - 1))
