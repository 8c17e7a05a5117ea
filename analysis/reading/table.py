"""A price table: its target, its usable rows, and how each column was read."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from analysis.core.arrays import Array, Indices, Mask
from analysis.errors import InputError
from analysis.limits import FEWEST_ROWS
from analysis.reading.cells import Cells
from analysis.reading.columns import (
    Column,
    Role,
    Values,
    interpret,
    read_as,
    read_numbers,
)
from analysis.reading.conventions import Conventions
from analysis.reading.levels import BLANK, Levels
from analysis.reading.names import listed, names_a_price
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
    gaps: dict[str, Levels]  # for a column of numbers with gaps: what stands in each. See gaps_of
    y: Array
    rows: Indices  # 1 is the file's first data row
    sheet: Sheet  # every cell as typed; row 1 is at position 0

    def take(self, rows: Indices) -> "Table":
        values = {name: column[rows] for name, column in self.values.items()}
        gaps = {name: column[rows] for name, column in self.gaps.items()}
        return replace(self, values=values, gaps=gaps, y=self.y[rows], rows=self.rows[rows])


def read_table(settings: Settings) -> Table:
    sheet = open_sheet(settings.data, [settings.target] if settings.target else [])
    if len(sheet.names) < 2:
        raise InputError(f"{sheet.file} is not a table of prices: it has only one column")
    conventions = Conventions(sheet, settings.decimal, settings.dates)
    wanted = _wanted_roles(sheet, settings)
    dropped = {name for name, role in wanted.items() if role == "dropped"}
    name = _choose_target(sheet, settings.target, dropped)
    if wanted.get(name, "numeric") != "numeric":
        raise InputError(f"{name!r} is the target, so it cannot be dropped or made categorical")

    target, y, usable, source = _read_target(Column(name, "numeric"), conventions, learn=True)
    if len(y) < FEWEST_ROWS:
        raise InputError(
            f"{sheet.file} has {len(y)} rows with a number in {name!r}; "
            f"at least {FEWEST_ROWS} are needed"
        )
    if np.ptp(y) == 0:
        raise InputError(f"the target {name!r} is the same in every row: nothing to predict")

    columns, values = [], {}
    for feature in (own for own in sheet.names if own != name):
        if feature in dropped:
            columns.append(Column(feature, "dropped", "as asked"))
            continue
        cells = _cells(sheet, feature, usable)
        column, read = interpret(feature, cells, conventions, wanted.get(feature))
        columns.append(column)
        if read is not None:
            values[feature] = read
    return Table(
        source,
        target,
        columns,
        values,
        gaps_of(values),
        y,
        np.flatnonzero(usable) + 1,
        conventions.sheet,
    )


def read_test_table(table: TableSource, like: Table, settings: Settings) -> Table:
    """A second file, read with the roles and formats of the first."""
    conventions = Conventions(
        open_sheet(table, [like.target.name]), settings.decimal, settings.dates
    )
    target, y, usable, source = _read_target(replace(like.target, note=""), conventions, False)
    if len(y) == 0:
        raise InputError(f"{source.file} has no row with a number in {target.name!r}")
    kept = [replace(column, note="") for column in like.columns if column.name in like.values]
    columns, values = read_features(kept, conventions, usable)
    return Table(
        source,
        target,
        columns,
        values,
        gaps_of(values),
        y,
        np.flatnonzero(usable) + 1,
        conventions.sheet,
    )


def read_new_rows(known: list[Column], settings: Settings) -> Table:
    """Rows to price, read with the roles and formats that a model was trained on. `y` is NaN."""
    sheet = open_sheet(settings.data, [column.name for column in known])
    columns, values = read_features(known, Conventions(sheet, settings.decimal, settings.dates))
    rows = len(sheet.cells)
    source = Source(sheet.file, sheet.sha256, rows, rows, {}, sheet.notes)
    no_target, y = Column("", "dropped"), np.full(rows, np.nan)
    return Table(source, no_target, columns, values, gaps_of(values), y, np.arange(rows) + 1, sheet)


def gaps_of(values: dict[str, Values]) -> dict[str, Levels]:
    """Code 0, labelled "", is a row that has a number. The other labels say why a row has none."""
    numbers = {name: np.isnan(own) for name, own in values.items() if not isinstance(own, Levels)}
    return {n: Levels(["", BLANK], own.astype(np.int32)) for n, own in numbers.items() if own.any()}


def read_features(
    known: Iterable[Column], conventions: Conventions, usable: Mask | None = None
) -> tuple[list[Column], dict[str, Values]]:
    sheet = conventions.sheet
    found = [(column, sheet.find(column.name)) for column in known]
    read = [read_as(column, _cells(sheet, own, usable), conventions) for column, own in found]
    return [column for column, _ in read], {column.name: values for column, values in read}


def _cells(sheet: Sheet, name: str, usable: Mask | None) -> Cells:
    column = sheet.cells[name]
    return Cells.of(column if usable is None or usable.all() else column.filter(pa.array(usable)))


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
    cells = _cells(sheet, sheet.find(target.name), None)
    scan = Scan.of(cells)
    if not cells.missing.all() and cells.share(scan.is_number) < 0.2:
        raise InputError(
            f"the target {target.name!r} holds text such as {cells.example(~scan.is_number)}, "
            "not numbers; choose another with --target"
        )
    target, distinct = read_numbers(target, scan, conventions, learn)
    y = distinct[cells.codes]
    stray, totals = np.isnan(distinct) & ~cells.missing, total_rows(sheet.cells, y)
    left_out = {
        "target missing": cells.rows(cells.missing),
        f"target unreadable, like {cells.example(stray)}": cells.rows(stray),
        "a total, not an item": int(totals.sum()),
    }
    usable = ~np.isnan(y) & ~totals
    left_out = {reason: rows for reason, rows in left_out.items() if rows}
    source = Source(sheet.file, sheet.sha256, len(y), int(usable.sum()), left_out, sheet.notes)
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
    raise InputError(f"name the column to predict with --target: one of {listed(priced or names)}")
