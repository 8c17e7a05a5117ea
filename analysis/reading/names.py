"""Column names: splitting them into words, and matching the ones that a user types."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

LISTED = 12  # names in a message, which has to fit on a line or two


def words_in(name: str) -> str:
    """'sale price' for SalePrice and for sale_price."""
    return " ".join(
        re.findall(r"[^\W\d_]+|\d+|#", re.sub("([a-z])([A-Z])", r"\1 \2", name))
    ).lower()


def names_a_price(name: str) -> bool:
    return bool(re.search(r"(prices?|charges|costs?)\b|\bprice", words_in(name)))


def expected_among(cells: Iterable[str], expected: Sequence[str]) -> bool:
    """Whether any cell is a name that the caller needs; with none given, the name of a price."""
    if not expected:
        return any(map(names_a_price, cells))
    return not set(map(_loose, expected)).isdisjoint(map(_loose, cells))


def spelt_like(name: str, names: Iterable[str]) -> list[str]:
    """A file's own spellings of a name, whatever their case and spacing."""
    loose = _loose(name)
    return [spelling for spelling in names if _loose(spelling) == loose]


def why_not_found(name: str, names: list[str], file: str) -> str:
    if found := spelt_like(name, names):
        return f"{name!r} could be {listed(found)}; type it exactly"
    spelt = {_loose(spelling): spelling for spelling in names}
    near = [spelling for key, spelling in spelt.items() if _loose(name) in key]
    near = near or [spelt[key] for key in difflib.get_close_matches(_loose(name), spelt)]
    hint = f"the nearest: {listed(near)}" if near else f"it has {listed(names)}"
    return f"{file} has no column {name!r}; {hint}"


def listed(names: list[str]) -> str:
    return ", ".join(map(repr, names[:LISTED])) + (", ..." if len(names) > LISTED else "")


@lru_cache
def _loose(name: str) -> str:
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", name).casefold()).strip()


def unique_names(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {position}"
        while name in names:
            name = f"{name} (column {position})"
        names[name] = None
    return list(names)
