"""Find where a table starts: below any title, with or without a header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import pyarrow as pa

from analysis.errors import InputError
from analysis.reading.cells import MISSING
from analysis.reading.names import is_expected, listed

HEAD_ROWS = 200
_NUMERIC = re.compile(r"(?:[A-Z]{3} |Rs\.? ?|[A-Z]{0,2}[^\w]{1,4})?\d")


@dataclass(frozen=True)
class Asked:
    """What the caller and the user's options say about a file."""

    expected: Sequence[str] = ()  # columns that are needed, which helps to find the header
    encoding: str | None = None
    sheet: str | None = None  # a workbook's sheet, or a zip's member
    needs_sheet: bool = True  # whether a file with only one table must have that sheet

    def choose(self, names: list[str]) -> str | None:
        """Which of a file's sheets or members was asked for, if any."""
        if self.sheet is None:
            return None
        for name in sorted(names, key=lambda name: name != self.sheet):
            if self.sheet.casefold() in (name.casefold(), name.casefold().rpartition("/")[2]):
                return name
        if self.needs_sheet or len(names) > 1:
            has = listed(names) or "no sheets"
            raise InputError(f"--sheet {self.sheet!r} is not in this file, which has {has}")
        return None


@dataclass(frozen=True)
class Grid:
    """What a file format's reader hands back."""

    header: list[str] | None
    cells: pa.Table
    delimiter: str | None = None
    notes: tuple[str, ...] = ()
    encoding: str | None = None


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    first_row: int  # position of the first data row
    notes: tuple[str, ...]


def find_layout(head: list[list[str]], expected: Sequence[str]) -> Layout:
    """The header has words where the data has numbers, and holds the names that are expected."""
    rows = {at: [cell.strip() for cell in row] for at, row in enumerate(head)}
    rows = {at: row for at, row in rows.items() if any(row)}
    if not rows:
        raise InputError("the file is empty")
    order = list(rows)
    body = [rows[at] for at in order[len(order) // 2 :]]
    units = _numeric_columns(body)
    usual_fill = sorted(map(_filled, body))[len(body) // 2]
    full = [at for at in order if 2 * _filled(rows[at]) > usual_fill]

    def tally(at: int) -> tuple[int, int]:
        """How many of the row's cells in numeric columns are words, and how many are numbers."""
        cells = [(rows[at][j], units[j]) for j in units if j < len(rows[at])]
        kinds = [_unit(cell) in seen for cell, seen in cells if cell.lower() not in MISSING]
        return kinds.count(False), kinds.count(True)

    def is_data(at: int) -> bool:
        words, numbers = tally(at)
        return numbers >= max(words, 1) and not _counts_up(rows[at])

    def named(at: int) -> bool:
        cells = rows[at] if expected else (rows[at][j] for j in units if j < len(rows[at]))
        return any(is_expected(cell, expected) for cell in cells)

    # Two data rows running, since a title such as "Prices, 2024" can pass for one.
    pairs = zip(full, [*full[1:], full[-1]], strict=True)
    start = next((at for at, after in pairs if is_data(at) and is_data(after)), len(head))
    above = [at for at in full if at <= start and (named(at) or not is_data(at))]
    if above:
        top = max(
            above, key=lambda at: (named(at), tally(at)[0], _filled(rows[at]), at + 1 in rows)
        )
    else:
        top = next(at for at in order if at in full or tally(at)[1])

    header, first_row = (rows[top], top + 1) if above else (None, top)
    notes = [] if above else ["no header, so every row is data"]
    if header and not (len(expected) > 1 and all(name in header for name in expected)):
        below = rows.get(top + 1, [])
        words, numbers = tally(top + 1) if below else (0, 0)
        recurs = any(
            cell and row[j : j + 1] == [cell] for j, cell in enumerate(below) for row in body
        )
        if words > 1 and not numbers and not recurs:
            header, first_row = _joined(header, below, expected), top + 2
        elif _heads_groups(rows.get(top - 1, []), header):
            header, top = _joined(rows[top - 1], header, expected), top - 1
        notes += ["a header on two rows, with names from both"] * (first_row - top == 2)
    if titles := order.index(top):
        notes.insert(0, f"title lines skipped: {titles}")
    return Layout(header, first_row, tuple(notes))


def _heads_groups(upper: list[str], lower: list[str]) -> bool:
    """Whether a row above the header names groups of its columns, which a title does not."""
    names = list(filter(None, upper))
    if len(names) < 2:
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
        known = [p for p in parts if expected and is_expected(p, expected)]
        alone = known and [*upper, *lower].count(known[0]) == 1
        names.append(known[0] if alone else " ".join(parts))
        group = group if low else ""
    return names


def unique_names(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {position}"
        while name in names:
            name = f"{name} (column {position})"
        names[name] = None
    return list(names)


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _unit(cell: str) -> str | None:
    """The letters after a number, "" for a bare one, and None for a word."""
    number = _NUMERIC.match(cell)
    if number is None:
        return "" if cell.lower() in ("true", "false") else None
    return re.sub(r"[\W\d]|(?<=\d)e(?=[-+\d])", "", cell[number.end() - 1 :].lower())


def _numeric_columns(body: list[list[str]]) -> dict[int, set[str]]:
    """The columns that mostly hold numbers, each with the units seen in it."""
    columns = {}
    for j in range(max(map(len, body))):
        units = [_unit(row[j]) for row in body if j < len(row) and row[j].lower() not in MISSING]
        if 2 * units.count(None) < len(units):
            columns[j] = {"", *filter(None, units)}
    return columns


def _counts_up(row: list[str]) -> bool:
    """A header of years such as 2021, 2022, 2023, or pandas' 0, 1, 2."""
    numbers = [int(cell) for cell in row if re.fullmatch(r"\d{1,4}", cell)]
    first = numbers[0] if numbers else -1
    plausible = (first == 0 and len(numbers) == len(row) > 2) or (
        1900 < first < 2100 and len(numbers) > 2
    )
    return plausible and numbers == list(range(first, first + len(numbers)))
