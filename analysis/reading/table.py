"""A price table: its target, its usable rows, and how each column was read."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from analysis.core.arrays import Array, Indices, Mask
from analysis.errors import InputError
from analysis.limits import FEWEST_ROWS
from analysis.reading.cells import Cells
from analysis.reading.columns import Column, Reading, Role, Values, read_as, read_numbers
from analysis.reading.conventions import Conventions
from analysis.reading.grid import Asked
from analysis.reading.levels import Levels
from analysis.reading.names import listed, names_a_price
from analysis.reading.roles import interpret
from analysis.reading.scan import Scan
from analysis.reading.sheet import Sheet, open_sheet
from analysis.reading.totals import total_rows
from analysis.settings import Settings, TableSource


@dataclass(frozen=True)
class Source:
    """Where a table came from, and what was left out on the way."""

    file: str
    sha256: str
    rows_read: int
    rows_used: int
    left_out: dict[str, int]  # reason -> rows
    notes: tuple[str, ...]
    encoding: str | None = None  # None unless the file is text


@dataclass(frozen=True)
class Table:
    source: Source
    target: Column
    columns: list[Column]  # all but the target, dropped ones too
    values: dict[str, Values]  # of the columns that are kept
    gaps: dict[str, Levels]  # for a column of numbers with gaps: what stands in each. See gaps_in
    y: Array
    rows: Indices  # 1 is the file's first data row
    sheet: Sheet  # every cell as typed; row 1 is at position 0

    def take(self, rows: Indices) -> "Table":
        values = {name: column[rows] for name, column in self.values.items()}
        gaps = {name: column[rows] for name, column in self.gaps.items()}
        return replace(self, values=values, gaps=gaps, y=self.y[rows], rows=self.rows[rows])


def read_table(settings: Settings) -> Table:
    conventions = _open(settings.data, [settings.target] if settings.target else [], settings)
    sheet = conventions.sheet
    if len(sheet.names) < 2:
        raise InputError(f"{sheet.file} is not a table of prices: it has only one column")
    wanted = _wanted_roles(sheet, settings)
    dropped = {name for name, role in wanted.items() if role == "dropped"}
    name = _choose_target(sheet, settings.target, dropped)
    if wanted.get(name, "numeric") != "numeric":
        raise InputError(f"{name!r} is the target, so it cannot be dropped or made categorical")

    target, y, usable, source = _read_target(Column(name, "numeric"), conventions, learn=True)
    if len(y) < FEWEST_ROWS:
        raise InputError(
            f"{sheet.file} has {len(y)} rows with a number in {name!r}; "
            f"at least {FEWEST_ROWS} are needed{sheet.remarks}"
        )
    if np.ptp(y) == 0:
        raise InputError(f"the target {name!r} is the same in every row: nothing to predict")

    read = [
        interpret(feature, Cells.of(sheet.cells[feature], usable), conventions, wanted.get(feature))
        for feature in sheet.names
        if feature != name
    ]
    read = [one._replace(column=replace(one.column, encoding=sheet.encoding)) for one in read]
    return _table(source, target, read, y, usable, sheet)


def read_test_table(table: TableSource, like: Table, settings: Settings) -> Table:
    """A second file, read with the roles and formats of the first."""
    conventions = _open(table, [like.target.name], settings, like.source.encoding)
    target, y, usable, source = _read_target(replace(like.target, note=""), conventions, False)
    if len(y) == 0:
        raise InputError(
            f"{source.file} has no row with a number in {target.name!r}{conventions.sheet.remarks}"
        )
    kept = [replace(column, note="") for column in like.columns if column.role != "dropped"]
    read = _read_known(kept, conventions, usable)
    return _table(source, target, read, y, usable, conventions.sheet)


def read_new_rows(known: list[Column], settings: Settings, target: Column | None = None) -> Table:
    """Rows to price, read with the roles and formats that a model was trained on.

    `y` holds the file's own prices, if it has the `target` column, and is NaN where it has none.
    """
    trained_on = known[0].encoding if known else None
    conventions = _open(settings.data, [column.name for column in known], settings, trained_on)
    sheet, rows = conventions.sheet, len(conventions.sheet.cells)
    every_row, y = np.ones(rows, dtype=bool), np.full(rows, np.nan)
    read = _read_known(known, conventions, every_row)
    if target is not None:
        with suppress(InputError):  # pricing needs no target
            cells = Cells.of(sheet.cells[sheet.find(target.name)])
            target, prices, _ = read_numbers(
                replace(target, note=""), Scan.of(cells), conventions, False
            )
            y = prices[cells.codes]
    source = Source(sheet.file, sheet.sha256, rows, rows, {}, sheet.notes, sheet.encoding)
    return _table(source, target or Column("", "dropped"), read, y, every_row, sheet)


def read_again(table: Table, known: list[Column], settings: Settings) -> Table:
    """The same rows as an earlier model reads them. A column that it reads alike is reused."""
    now, sheet = {column.name: column for column in table.columns}, table.sheet
    conventions = Conventions(sheet, settings.decimal, settings.dates)
    usable = np.zeros(len(sheet.cells), dtype=bool)
    usable[table.rows - 1] = True
    read = [
        Reading(column, table.values.get(column.name), table.gaps.get(column.name))
        if column.name in now and now[column.name].reads_like(column)
        else _read_known([column], conventions, usable)[0]
        for column in known
    ]
    return _table(table.source, table.target, read, table.y, usable, sheet)


def _open(
    table: TableSource, expected: list[str], settings: Settings, trained_on: str | None = None
) -> Conventions:
    # With two tables, --sheet may be meant for the other one.
    asked = Asked(expected, settings.encoding, settings.sheet, settings.test is None, trained_on)
    return Conventions(open_sheet(table, asked), settings.decimal, settings.dates)


def _table(
    source: Source, target: Column, read: list[Reading], y: Array, usable: Mask, sheet: Sheet
) -> Table:
    columns = [one.column for one in read]
    values = {one.column.name: one.values for one in read if one.values is not None}
    gaps = {one.column.name: one.gaps for one in read if one.gaps is not None}
    return Table(source, target, columns, values, gaps, y, np.flatnonzero(usable) + 1, sheet)


def _read_known(known: list[Column], conventions: Conventions, usable: Mask) -> list[Reading]:
    sheet = conventions.sheet
    found = [(column, sheet.cells[sheet.find(column.name)]) for column in known]
    return [read_as(column, Cells.of(cells, usable), conventions) for column, cells in found]


def _wanted_roles(sheet: Sheet, settings: Settings) -> dict[str, Role]:
    asked: dict[Role, Iterable[str]] = {
        "numeric": settings.numeric,
        "categorical": settings.categorical,
        "dropped": settings.drop,
    }
    return {sheet.find(name): role for role, names in asked.items() for name in names}


def _read_target(
    target: Column, conventions: Conventions, learn: bool
) -> tuple[Column, Array, Mask, Source]:
    sheet = conventions.sheet
    cells = Cells.of(sheet.cells[sheet.find(target.name)])
    scan = Scan.of(cells)
    if not cells.missing.all() and cells.share(scan.is_number) < 0.2 and not scan.time:
        raise InputError(
            f"the target {target.name!r} holds text such as {cells.example(~scan.is_number)}, "
            "not numbers; choose another with --target"
        )
    target, distinct, _ = read_numbers(target, scan, conventions, learn)
    y = distinct[cells.codes]
    stray, totals = np.isnan(distinct) & ~cells.missing, total_rows(sheet.cells, y)
    left_out = {
        "target missing": cells.rows(cells.missing),
        f"target unreadable, like {cells.discreet_example(stray)}": cells.rows(stray),
        "a total, not an item": int(totals.sum()),
    }
    usable = ~np.isnan(y) & ~totals
    left_out = {reason: rows for reason, rows in left_out.items() if rows}
    source = Source(
        sheet.file, sheet.sha256, len(y), int(usable.sum()), left_out, sheet.notes, sheet.encoding
    )
    return target, y[usable], usable, source


def _choose_target(sheet: Sheet, asked: str | None, dropped: set[str]) -> str:
    if asked is not None:
        return sheet.find(asked)
    names = [name for name in sheet.names if name not in dropped]
    if names and not sheet.has_header:
        return names[-1]
    priced = list(filter(names_a_price, names))
    if len(priced) == 1:
        return priced[0]
    choices = listed(priced or names) + ("" if priced else sheet.read_as)
    raise InputError(f"name the column to predict with --target: one of {choices}")
