"""Find where a table starts: below any title, with or without a header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from statistics import median_high

from analysis.errors import InputError
from analysis.notes import Note, counted, note
from analysis.reading.cells import MISSING, is_most
from analysis.reading.names import expected_among

HEAD_ROWS = 200  # searched for the header; no title is half as long
FEWEST_COUNTED = 3  # two numbers in a row may follow each other by chance
YEARS = range(1901, 2100)  # that a column could be named for
_TWO_ROWS = note("two_header_rows")
_NUMERIC = re.compile(r"(?:[A-Z]{3} |Rs\.? ?|[A-Z]{0,2}[^\w]{1,4})?\d")


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    first_row: int  # position of the first data row
    notes: list[Note]


def find_layout(head: list[list[str]], expected: Sequence[str]) -> Layout:
    """The header has words where the data has numbers, and holds the names that are expected."""
    rows = _Head(head)
    top = rows.header_row(expected)
    if top is None:
        top = next(at for at in rows.filled if at in rows.full or rows.numbers(at))
        return Layout(None, top, [*rows.titles_above(top), note("no_header")])

    header, above, below = rows[top], rows[top - 1], rows[top + 1]
    complete = len(expected) > 1 and all(name in header for name in expected)
    if not complete and rows.continues_header(top + 1):
        notes = [*rows.titles_above(top), _TWO_ROWS]
        return Layout(_joined(header, below, expected), top + 2, notes)
    if not complete and _heads_groups(above, header):
        notes = [*rows.titles_above(top - 1), _TWO_ROWS]
        return Layout(_joined(above, header, expected), top + 1, notes)
    return Layout(header, top + 1, rows.titles_above(top))


class _Head:
    """A file's first rows, each judged against the lower half of them, which is surely data."""

    def __init__(self, head: list[list[str]]) -> None:
        rows = ([cell.strip() for cell in row] for row in head)
        self.filled = {at: row for at, row in enumerate(rows) if any(row)}
        if not self.filled:
            raise InputError("the file is empty")
        self.body = list(self.filled.values())[len(self.filled) // 2 :]
        self.units = _numeric_columns(self.body)
        usual_fill = median_high(map(_filled, self.body))
        self.full = [at for at, row in self.filled.items() if is_most(_filled(row), usual_fill)]

    def __getitem__(self, at: int) -> list[str]:
        return self.filled.get(at, [])

    def _in_numeric_columns(self, at: int) -> dict[int, str]:
        row = enumerate(self[at])
        return {j: cell for j, cell in row if j in self.units and cell.lower() not in MISSING}

    def numbers(self, at: int) -> int:
        return sum(_unit(cell) in self.units[j] for j, cell in self._in_numeric_columns(at).items())

    def words(self, at: int) -> int:
        """How many of a row's cells are words where the body has numbers."""
        return len(self._in_numeric_columns(at)) - self.numbers(at)

    def is_data(self, at: int) -> bool:
        return self.numbers(at) >= max(self.words(at), 1) and not _counts_up(self[at])

    def header_row(self, expected: Sequence[str]) -> int | None:
        def is_named(at: int) -> bool:
            cells = self[at] if expected else self._in_numeric_columns(at).values()
            return expected_among(cells, expected)

        def likeness(at: int) -> tuple[bool, int, int, bool]:
            return is_named(at), self.words(at), _filled(self[at]), at + 1 in self.filled

        # Data starts with two rows running, since a title such as "Prices, 2024" can pass for one.
        pairs = pairwise([*self.full, self.full[-1]])
        start = next((a for a, b in pairs if self.is_data(a) and self.is_data(b)), self.full[-1])
        above = [at for at in self.full if at <= start and (is_named(at) or not self.is_data(at))]
        return max(above, key=likeness, default=None)

    def continues_header(self, at: int) -> bool:
        """Whether a row has words in place of numbers, and no cell that the body has too."""
        cells = [(j, cell) for j, cell in enumerate(self[at]) if cell]
        recurs = any(row[j : j + 1] == [cell] for j, cell in cells for row in self.body)
        return self.words(at) > 1 and not self.numbers(at) and not recurs

    def titles_above(self, top: int) -> list[Note]:
        return counted("titles", sum(at < top for at in self.filled))


def _heads_groups(upper: list[str], lower: list[str]) -> bool:
    """Whether a row above the header names groups of its columns, which a title does not."""
    names = list(filter(None, upper))
    if len(names) <= 1:
        return False
    if len(set(filter(None, lower))) < _filled(lower):  # the header needs it to tell names apart
        return True
    spans = "" in upper[: upper.index(names[-1])] or len(set(names)) < len(names)
    return spans and not re.search(r"[\d:]", "".join(names))


def _joined(upper: list[str], lower: list[str], expected: Sequence[str]) -> list[str]:
    """A name in the upper row runs on over the blanks to its right, as a merged cell does."""
    names, group = [], ""
    for high, low in zip_longest(upper, lower, fillvalue=""):
        group = high or group
        parts = dict.fromkeys(filter(None, (group, low) if low else (high,)))
        # The user may know a column by either half of its name.
        known = [p for p in parts if expected and expected_among([p], expected)]
        alone = known and [*upper, *lower].count(known[0]) == 1
        names.append(known[0] if alone else " ".join(parts))
        group = group if low else ""
    return names


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _unit(cell: str) -> str | None:
    """The letters after a number, "" for a bare one, and None for a word."""
    if cell.removeprefix("-").replace(".", "").isdecimal():  # most cells, which need no pattern
        return ""
    number = _NUMERIC.match(cell)
    if number is None:
        return "" if cell.lower() in ("true", "false") else None
    return re.sub(r"[\W\d]|(?<=\d)e(?=[-+\d])", "", cell[number.end() - 1 :].lower())


def _numeric_columns(body: list[list[str]]) -> dict[int, set[str]]:
    """The columns that mostly hold numbers, each with the units seen in it."""
    columns = {}
    for j in range(max(map(len, body))):
        units = [_unit(row[j]) for row in body if j < len(row) and row[j].lower() not in MISSING]
        if is_most(len(units) - units.count(None), len(units)):
            columns[j] = {"", *filter(None, units)}
    return columns


def _counts_up(row: list[str]) -> bool:
    """A header of years such as 2021, 2022, 2023, or pandas' 0, 1, 2."""
    numbers = [int(cell) for cell in row if re.fullmatch(r"\d{1,4}", cell)]
    if len(numbers) < FEWEST_COUNTED:
        return False
    first = numbers[0]
    plausible = first in YEARS or (first == 0 and len(numbers) == len(row))
    return plausible and numbers == list(range(first, first + len(numbers)))
