"""A price table: its target, its usable rows, and how each column was read."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from analysis.core.arrays import Array, Indices, Mask
from analysis.errors import InputError
from analysis.limits import FEWEST_ROWS
from analysis.notes import Note, counted, note
from analysis.reading.cells import Cells
from analysis.reading.columns import Column, Reading, Role, Values, read_as, with_form
from analysis.reading.formats.opening import open_sheet
from analysis.reading.levels import Levels
from analysis.reading.names import listed, names_a_price, spelt_like
from analysis.reading.numbers.first_numbers import (
    cut_to_first_numbers,
    read_cut,
    read_first_numbers,
)
from analysis.reading.numbers.form import read_plain
from analysis.reading.numbers.parsed import NumberFormat, ParsedNumbers
from analysis.reading.numbers.written import Written
from analysis.reading.roles import interpret
from analysis.reading.sheet import Asked, Sheet
from analysis.reading.totals import total_rows
from analysis.settings import Settings, TableSource
from analysis.threads import side_by_side

HINTING_LEVELS = 500  # of each column, which are looked for in a new file to tell its encoding
LEAST_PRICED_SHARE = 0.2  # of the target's filled cells; with less, it is a column of words


@dataclass(frozen=True)
class Source:
    """Where a table came from, and what was left out on the way."""

    file: str
    sha256: str
    rows_read: int
    rows_used: int
    left_out: list[Note]  # each reason, with its `count` of rows
    notes: Sequence[Note]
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
    sheet: Sheet

    def cells(self, name: str, at: Indices | slice = slice(None)) -> Cells:
        """A column's cells for this table's rows, or for some of them."""
        return self.sheet.cells(name).take(self.rows[at] - 1)

    def take(self, rows: Indices) -> Table:
        values = {name: column[rows] for name, column in self.values.items()}
        gaps = {name: column[rows] for name, column in self.gaps.items()}
        return replace(self, values=values, gaps=gaps, y=self.y[rows], rows=self.rows[rows])


def read_table(settings: Settings) -> Table:
    sheet = open_sheet(
        settings.data, _asked(settings, [settings.target] if settings.target else [])
    )
    if len(sheet.names) == 1:
        raise InputError(f"{sheet.file} is not a table of prices: it has only one column")
    wanted = _wanted_roles(sheet, settings)
    dropped = {name for name, role in wanted.items() if role == "dropped"}
    name = _choose_target(sheet, settings.target, dropped)
    if wanted.get(name, "numeric") != "numeric":
        raise InputError(f"{name!r} is the target, so it cannot be dropped or made categorical")

    target, y, usable, source = _read_target(Column(name, "numeric"), sheet, learn=True)
    if len(y) < FEWEST_ROWS:
        raise InputError(
            f"{sheet.file} has {len(y)} rows with a number in {name!r}; "
            f"at least {FEWEST_ROWS} are needed{sheet.remarks}"
        )
    if np.ptp(y) == 0:
        raise InputError(f"the target {name!r} is the same in every row: nothing to predict")

    def interpreted(feature: str) -> Reading:
        reading = interpret(sheet.cells(feature).where(usable), sheet, wanted.get(feature))
        return reading._replace(column=replace(reading.column, encoding=sheet.encoding))

    read = side_by_side(interpreted, [other for other in sheet.names if other != name], sheet.size)
    return _table(source, target, read, y, np.flatnonzero(usable) + 1, sheet)


def read_test_table(table: TableSource, like: Table, settings: Settings) -> Table:
    """A second file, read with the roles and formats of the first."""
    asked = _asked(settings, [like.target.name], like.source.encoding)
    categories = (column for column in like.values.values() if isinstance(column, Levels))
    levels = [label for column in categories for label in column.commonest(HINTING_LEVELS)]
    sheet = open_sheet(table, replace(asked, levels=levels))
    target, y, usable, source = _read_target(replace(like.target, notes=()), sheet, False)
    if len(y) == 0:
        raise InputError(
            f"{source.file} has no row with a number in {target.name!r}{sheet.remarks}"
        )
    kept = [replace(column, notes=()) for column in like.columns if column.role != "dropped"]
    read = _read_as_known(kept, sheet, usable)
    return _table(source, target, read, y, np.flatnonzero(usable) + 1, sheet)


def read_new_rows(
    known: list[Column],
    settings: Settings,
    target: Column | None = None,
    levels: Sequence[str] = (),
) -> Table:
    """Rows to price, read with the roles and formats that a model was trained on.

    `y` holds the file's own prices, if it has the `target` column, and is NaN where it has none.
    """
    trained_on = known[0].encoding if known else None
    asked = _asked(settings, [column.name for column in known], trained_on)
    sheet = open_sheet(settings.data, replace(asked, levels=levels, checksum=False))
    rows, y = len(sheet), np.full(len(sheet), np.nan)
    # Listings have no date of sale yet, so their file may have no column for it.
    dates = (column for column in known if column.role == "date")
    absent = [column for column in dates if not spelt_like(column.name, sheet.names)]
    given = [column for column in known if column not in absent]
    found = iter(_read_as_known(given, sheet, np.ones(rows, dtype=bool)))
    read = [
        Reading(column, np.full(rows, np.nan)) if column in absent else next(found)
        for column in known
    ]
    no_dates = (note("no_date_column", name=column.name) for column in absent)
    sheet = replace(sheet, notes=(*sheet.notes, *no_dates))
    if target is not None and (name := sheet.match(target.name)):
        with suppress(InputError):  # pricing needs no target
            prices = read_first_numbers(sheet.cells(name), sheet, target.number)
            target, y = with_form(replace(target, notes=()), prices, learn=False), prices.values
    source = Source(sheet.file, sheet.sha256, rows, rows, [], sheet.notes, sheet.encoding)
    return _table(source, target or Column("", "dropped"), read, y, np.arange(1, rows + 1), sheet)


def read_again(table: Table, known: list[Column]) -> Table:
    """The same rows as an earlier model reads them. A column that it reads alike is reused."""
    now = {column.name: column for column in table.columns}
    read = [
        Reading(column, table.values.get(column.name), table.gaps.get(column.name))
        if column.name in now and now[column.name].reads_like(column)
        else read_as(column, table.cells(column.name), table.sheet)
        for column in known
    ]
    return _table(table.source, table.target, read, table.y, table.rows, table.sheet)


def _read_as_known(known: list[Column], sheet: Sheet, rows: Mask) -> list[Reading]:
    def read(column: Column) -> Reading:
        return read_as(column, sheet.cells(column.name).where(rows), sheet)

    return side_by_side(read, known, sheet.size)


def _asked(settings: Settings, expected: list[str], trained_on: str | None = None) -> Asked:
    return Asked(
        expected,
        settings.encoding,
        settings.sheet,
        needs_sheet=settings.test is None,  # with two tables, --sheet may be meant for the other
        trained_on=trained_on,
        decimal=settings.decimal,
        dates=settings.dates,
    )


def _table(
    source: Source, target: Column, read: list[Reading], y: Array, rows: Indices, sheet: Sheet
) -> Table:
    columns = [reading.column for reading in read]
    values = {reading.column.name: reading.values for reading in read if reading.values is not None}
    gaps = {reading.column.name: reading.gaps for reading in read if reading.gaps is not None}
    return Table(source, target, columns, values, gaps, y, rows, sheet)


def _wanted_roles(sheet: Sheet, settings: Settings) -> dict[str, Role]:
    asked: dict[Role, Iterable[str]] = {
        "numeric": settings.numeric,
        "categorical": settings.categorical,
        "dropped": settings.drop,
    }
    return {sheet.find(name): role for role, names in asked.items() for name in names}


def _read_target(target: Column, sheet: Sheet, learn: bool) -> tuple[Column, Array, Mask, Source]:
    cells = sheet.cells(target.name)
    prices = _read_prices(cells, sheet, None if learn else target.number)
    y = prices.values
    totals = total_rows(sheet.columns, y)
    left_out = _why_unpriced(cells.where(np.isnan(y))) + counted("total", totals.sum())
    usable = ~np.isnan(y) & ~totals
    source = Source(
        sheet.file, sheet.sha256, len(y), int(usable.sum()), left_out, sheet.notes, sheet.encoding
    )
    return with_form(target, prices, learn), y[usable], usable, source


def _why_unpriced(cells: Cells) -> list[Note]:
    if not len(cells):
        return []
    notes = counted("target_missing", cells.rows(cells.missing))
    if (stray := ~cells.missing).any():
        example = cells.discreet_example(stray)
        notes += counted("target_unreadable", cells.rows(stray), example=example)
    return notes


def _read_prices(cells: Cells, sheet: Sheet, known: NumberFormat | None) -> ParsedNumbers:
    if (plain := read_plain(cells, known)) and not plain.form.boolean:
        return plain
    written = cut_to_first_numbers(Written.of(cells), known)
    if cells.filled and cells.share(written.holds_number) < LEAST_PRICED_SHARE and not written.time:
        raise InputError(
            f"the target {cells.name!r} holds text such as {cells.example(~written.holds_number)}, "
            f"not numbers; choose another with --target{sheet.read_as}"
        )
    return read_cut(written, sheet, known)


def _choose_target(sheet: Sheet, asked: str | None, dropped: set[str]) -> str:
    if asked is not None:
        return sheet.find(asked)
    names = [name for name in sheet.names if name not in dropped]
    if names and not sheet.header:
        return names[-1]
    priced = list(filter(names_a_price, names))
    if len(priced) == 1:
        return priced[0]
    choices = listed(priced or names) + ("" if priced else sheet.read_as)
    raise InputError(f"name the column to predict with --target: one of {choices}")
