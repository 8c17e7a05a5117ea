"""What a column is, and reading its cells as that."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from analysis.core.arrays import Array
from analysis.notes import Note, counted, note
from analysis.reading.cells import Cells
from analysis.reading.gaps import gaps_in, placeholder_labels, placeholders, usual_span
from analysis.reading.levels import BLANK, Levels
from analysis.reading.numbers.first_numbers import read_first_numbers
from analysis.reading.numbers.parsed import NumberFormat, ParsedNumbers
from analysis.reading.sheet import Sheet
from analysis.reading.written_dates import Dates, is_date, read_dates

type Role = Literal["numeric", "categorical", "date", "text", "dropped"]
type Values = Array | Levels


@dataclass(frozen=True)
class Column:
    name: str
    role: Role
    notes: tuple[Note, ...] = ()  # on what was done to it
    number: NumberFormat = field(default_factory=NumberFormat)
    date_order: str | None = None
    missing: int = 0  # rows with no number
    is_id: bool = False  # it names items, whether or not it repeats. A row number does not
    gap_labels: list[str] = field(default_factory=list)  # the words and stray units in its gaps
    local_time: bool = False  # a date keeps its own day and hour. Models before 0.3.0 learnt UTC
    encoding: str | None = None  # of the training file, which a short file to price is read in

    def reads_like(self, other: Column) -> bool:
        """Whether both give the same values for the same cells."""

        def form(column: Column) -> tuple[object, ...]:
            number = replace(column.number, median=0.0, low=None, high=None)
            return column.role, number, column.date_order, column.local_time

        return form(self) == form(other)

    def noting(self, *notes: Note) -> Column:
        return replace(self, notes=(*self.notes, *notes)) if notes else self


class Reading(NamedTuple):
    column: Column
    values: Values | None = None  # None if the column is dropped, or is free text
    gaps: Levels | None = None


def read_as(column: Column, cells: Cells, sheet: Sheet) -> Reading:
    """Read cells in the role and format of a column that is already known."""
    if column.role == "text":
        return Reading(column)
    if column.role == "categorical":
        cells = cells if column.number.as_shown else cells.as_stored
        return Reading(column, Levels.of(cells.texts.to_pylist(), cells.codes))
    if column.role == "numeric":
        numbers = read_first_numbers(cells, sheet, column.number, column.gap_labels)
        return number_reading(column, cells, numbers, learn=False)
    dates = read_dates(cells, sheet.asked.dates, column.date_order, column.local_time)
    return date_reading(column, cells, dates)


def date_reading(column: Column, cells: Cells, dates: Dates) -> Reading:
    """Dates in years, and what stands in each gap."""
    years, order = dates.years, dates.order
    column = replace(column, date_order=order).noting(note("in_years"))
    if order:
        column = column.noting(note("date_order", order=order))
    if not (absent := np.isnan(years)).any():
        return Reading(replace(column, missing=0), years)
    undated = cells.where(absent)
    endless = undated.texts.filter(is_date(undated))  # such as 9999-12-31
    never = dict.fromkeys(endless.to_pylist(), BLANK)
    column = replace(column, missing=len(undated)).noting(*_notes_on_gaps(undated))
    return Reading(column, years, gaps_in(cells, absent, never, column.gap_labels))


def with_form(column: Column, numbers: ParsedNumbers, learn: bool) -> Column:
    """The column, with how its numbers are written and, in training, their span."""
    form = numbers.form
    if learn:
        low, high = usual_span(numbers.values)
        form = replace(form, low=low, high=high)
    notes = [note("unit", unit=form.unit)] if form.unit else []
    if form.decimal == "comma":
        notes.append(note("decimal_comma"))
    if form.boolean:
        notes.append(note("switch"))
    return replace(column, number=form, missing=0).noting(*notes, *numbers.notes)


def number_reading(column: Column, cells: Cells, numbers: ParsedNumbers, learn: bool) -> Reading:
    """Numbers without their placeholders, and what stands in each gap."""
    column, values, labels = with_form(column, numbers, learn), numbers.values, numbers.stray_units
    absent, unknown = np.isnan(values), placeholders(values, column.number.low, column.number.high)
    if absent.any():
        column = column.noting(*_notes_on_gaps(cells.where(absent)))
    if unknown.any():
        marked = cells.where(unknown)
        example = repr(f"{values[unknown][0]:.15g}")  # its cell may say more
        column = column.noting(note("placeholders", count=len(marked), example=example))
        known = None if learn else column.gap_labels
        labels = labels | placeholder_labels(marked, values[unknown], known)
        absent, values = absent | unknown, np.where(unknown, np.nan, values)
    if not absent.any():
        return Reading(column, values)
    gaps = gaps_in(cells, absent, labels, column.gap_labels)
    return Reading(replace(column, missing=int(absent.sum())), values, gaps)


def _notes_on_gaps(gaps: Cells) -> list[Note]:
    notes = counted("missing", gaps.rows(gaps.missing))
    if (stray := ~gaps.missing).any():
        notes += counted("unreadable", gaps.rows(stray), example=gaps.discreet_example(stray))
    return notes
