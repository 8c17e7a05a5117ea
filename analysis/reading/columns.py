"""What a column is, and reading its cells as that."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from analysis.core.arrays import Array, Mask
from analysis.reading.cells import Cells, matches
from analysis.reading.conventions import Conventions
from analysis.reading.dates import is_date, read_dates
from analysis.reading.gaps import could_be_placeholder, gaps_in, placeholders
from analysis.reading.levels import FEWEST_IN_LEVEL, Levels
from analysis.reading.numbers import Amounts, NumberFormat, learn_numbers, numbers_as
from analysis.reading.scan import Scan
from analysis.reading.spellings import GARBLED

Role: TypeAlias = Literal["numeric", "categorical", "date", "text", "dropped"]
Values: TypeAlias = Array | Levels

_TRUE, _FALSE = "(?i)^(true|wahr|vrai)$", "(?i)^(false|falsch|faux)$"


@dataclass(frozen=True)
class Column:
    name: str
    role: Role
    note: str = ""
    number: NumberFormat = field(default_factory=NumberFormat)
    date_order: str | None = None
    missing: int = 0  # rows with no number
    is_id: bool = False  # it names items, whether or not it repeats. A row number does not
    gap_labels: list[str] = field(default_factory=list)  # the words and stray units in its gaps
    local_time: bool = False  # a date keeps its own day and hour. Models before 0.3.0 learnt UTC
    encoding: str | None = None  # of the training file, which a short file to price is read in

    def reads_like(self, other: "Column") -> bool:
        """Whether both give the same values for the same cells."""

        def form(column: Column) -> tuple[object, ...]:
            number = replace(column.number, median=0.0, low=None, high=None)
            return column.role, number, column.date_order, column.local_time

        return form(self) == form(other)

    def noting(self, *notes: str) -> "Column":
        return replace(self, note="; ".join(filter(None, (self.note, *notes))))


class Reading(NamedTuple):
    column: Column
    values: Values | None = None  # None if the column is dropped, or is free text
    gaps: Levels | None = None


def read_as(column: Column, cells: Cells, conventions: Conventions) -> Reading:
    """Read cells in the role and format of a column that is already known."""
    if column.role == "text":
        return Reading(column)
    if column.role == "categorical":
        return Reading(column, Levels.of(cells.texts.to_pylist(), cells.codes))
    if column.role == "numeric":
        return read_feature(column, Scan.of(cells), conventions, learn=False)
    values, order = read_dates(
        column.name, cells, conventions.dates, column.date_order, column.local_time
    )
    column = replace(column, date_order=order).noting("counted in years", order or "")
    dated = is_date(cells)  # and yet no date, such as 9999-12-31
    gaps = gaps_in(cells, values, lambda at: "" if dated[at] else None, column.gap_labels)
    return Reading(_counting_gaps(column, cells, np.isnan(values)), values[cells.codes], gaps)


def read_numbers(
    column: Column, scan: Scan, conventions: Conventions, learn: bool
) -> tuple[Column, Array, Amounts]:
    """The number that each distinct value stands for."""
    cells, amounts = scan.cells, Amounts.of(column.name, scan, conventions, column.number)
    if learn:
        values, form = learn_numbers(column.name, amounts)
        form = replace(form, boolean=is_boolean(cells))
    else:
        values, form = numbers_as(column.name, amounts, column.number, column.gap_labels)
    if form.boolean:
        values[matches(cells.texts, f"{_TRUE}|(?i)^y(es)?$")] = 1.0
        values[matches(cells.texts, f"{_FALSE}|(?i)^no?$")] = 0.0
    if learn and (usual := values[~np.isnan(values) & ~could_be_placeholder(values)]).size:
        form = replace(form, low=float(usual.min()), high=float(usual.max()))
    notes = _notes_on_form(form, amounts, ~np.isnan(values))
    return replace(column, number=form).noting(*notes), values, amounts


def _notes_on_form(form: NumberFormat, amounts: Amounts, read: Mask) -> list[str]:
    scan, texts = amounts.scan, amounts.scan.cells.texts
    notes = [
        f"in {form.unit}" if form.unit else "",
        "decimal comma" if form.decimal == "comma" else "",
        "true is 1 and false is 0" if form.boolean else "",
    ]
    if scan.is_plain or form.time:
        return notes
    factors = amounts.factors[: len(read)]
    reinterpreted = {
        "with magnitudes such as k multiplied out": (factors != form.factor) & (factors > 1),
        "ranges taken at their midpoints": np.isin(np.arange(len(read)), scan.ranges),
        "like 10+ taken at their lower limit": matches(texts, r"\d.*\+(\D|$)"),
        "garbled signs, such as â‚¬ for €, mended": matches(texts, GARBLED),
    }
    return notes + [
        counted(scan.cells.rows(own & read), what) for what, own in reinterpreted.items()
    ]


def read_feature(column: Column, scan: Scan, conventions: Conventions, learn: bool) -> Reading:
    """Numbers without their placeholders, and what stands in each gap."""
    column, values, amounts = read_numbers(column, scan, conventions, learn)
    cells, form, is_number = scan.cells, column.number, scan.is_number
    column = _counting_gaps(column, cells, np.isnan(values))
    unknown = placeholders(values, form.low, form.high)
    names = _placeholder_names(cells, values, unknown, None if learn else column.gap_labels)
    if rows := cells.rows(unknown):
        note = f"{rows:,} placeholders like {cells.example(unknown)} taken as missing"
        column = replace(column, missing=column.missing + rows).noting(note)
        values[unknown] = np.nan

    def stray_unit(at: int) -> str | None:
        if unknown[at]:
            return names.get(at, "")
        unit = amounts.unit_of(at)
        return ("" if unit == form.base_unit else unit) if is_number[at] else None

    gaps = gaps_in(cells, values, stray_unit, column.gap_labels)
    return Reading(column, values[cells.codes], gaps)


def _placeholder_names(
    cells: Cells, values: Array, unknown: Mask, known: list[str] | None
) -> dict[int, str]:
    """A 999 that many training rows share may be meant, as in a lease, so it keeps its name."""
    names = {int(at): f"{values[at]:.15g}" for at in np.flatnonzero(unknown & (values > 0))}
    if known is None:
        shared = (at for at in names if cells.rows(values == values[at]) >= FEWEST_IN_LEVEL)
        known = [names[at] for at in shared]
    return {at: name for at, name in names.items() if name in known}


def is_boolean(cells: Cells) -> bool:
    if len(cells.texts) > 20:
        return False
    words = matches(cells.texts, f"{_TRUE}|{_FALSE}")
    return bool(words.any() and (words | cells.missing | matches(cells.texts, "^[01]$")).all())


def _counting_gaps(column: Column, cells: Cells, absent: Mask) -> Column:
    stray = absent & ~cells.missing
    notes = [counted(cells.rows(cells.missing), "missing")]
    if stray.any():
        notes.append(f"{cells.rows(stray):,} like {cells.discreet_example(stray)} taken as missing")
    return replace(column, missing=cells.rows(absent)).noting(*notes)


def counted(number: int, what: str) -> str:
    return f"{number:,} {what}" if number else ""
