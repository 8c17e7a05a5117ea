"""Decide what each column is, and read it as that."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from analysis.core.arrays import Array, Mask
from analysis.reading.cells import Cells, is_common, matches
from analysis.reading.conventions import Conventions
from analysis.reading.dates import COMPACT, is_date, read_dates
from analysis.reading.gaps import could_be_placeholder, gaps_in, placeholders
from analysis.reading.identifiers import is_code, names_items, numbering
from analysis.reading.levels import BLANK, FEWEST_IN_LEVEL, Levels
from analysis.reading.names import words_in
from analysis.reading.numbers import Amounts, NumberFormat, learn_numbers, numbers_as
from analysis.reading.scan import Scan
from analysis.reading.spellings import GARBLED

Role: TypeAlias = Literal["numeric", "categorical", "date", "text", "dropped"]
Values: TypeAlias = Array | Levels

_TRUE, _FALSE = "(?i)^(true|wahr|vrai)$", "(?i)^(false|falsch|faux)$"
_MOST_GAP_LABELS = 20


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

    def noting(self, *notes: str) -> "Column":
        return replace(self, note="; ".join(filter(None, (self.note, *notes))))


class Reading(NamedTuple):
    column: Column
    values: Values | None = None  # None if the column is dropped, or is free text
    gaps: Levels | None = None


def interpret(
    name: str, cells: Cells, conventions: Conventions, wanted: Role | None = None
) -> Reading:
    """A column's role and values. `wanted` is the user's word."""
    sheet, words = conventions.sheet, words_in(name)
    unnamed = name in sheet.unnamed or words.startswith("unnamed ")
    numbers = numbering(words, unnamed, sheet.has_header, cells)
    is_id = numbers == "item" or names_items(words, cells)
    if wanted == "dropped":
        read = Reading(Column(name, "dropped", "as asked"))
    elif cells.missing.all() and len(cells.texts.unique()) == 1:
        read = Reading(Column(name, "dropped", "empty"))
    elif wanted == "categorical":
        read = _as_levels(Column(name, "categorical", "as asked"), cells, keep=True)
    elif wanted == "numeric":
        read = _as_numbers(name, Scan.of(cells), conventions)
    elif numbers:
        read = Reading(Column(name, "dropped", "an identifier" if is_id else "a row number"))
    else:
        read = _guess(name, cells, conventions, is_id)
    if is_id and read.column.role == "text":
        read = Reading(Column(name, "dropped", "an identifier"))
    return read._replace(column=replace(read.column, is_id=is_id))


def _guess(name: str, cells: Cells, conventions: Conventions, is_id: bool) -> Reading:
    words = words_in(name)
    compact = "date" in words.split() and cells.share(matches(cells.texts, COMPACT)) >= 0.8
    if compact or cells.share(is_date(cells)) >= 0.8:
        read = read_as(Column(name, "date"), cells, conventions)
        if len(cells.codes) - read.column.missing >= 0.8 * cells.rows(~cells.missing):
            return _learnt(read, cells)
        return _as_levels(Column(name, "categorical", "not readable as dates"), cells)
    if is_code(words, cells):
        return _as_levels(Column(name, "categorical", "a code, not a quantity"), cells)
    if not is_id and (_holds_numbers(scan := Scan.of(cells)) or _is_boolean(cells)):
        return _as_numbers(name, scan, conventions)
    return _as_levels(Column(name, "categorical"), cells)


def read_as(column: Column, cells: Cells, conventions: Conventions) -> Reading:
    """Read cells in the role and format of a column that is already known."""
    if column.role == "text":
        return Reading(column)
    if column.role == "categorical":
        return Reading(column, Levels.of(cells.texts.to_pylist(), cells.codes))
    if column.role == "numeric":
        return _read_feature(column, Scan.of(cells), conventions, learn=False)
    values, order = read_dates(column.name, cells, conventions.dates, column.date_order)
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
        form = replace(form, boolean=_is_boolean(cells))
    else:
        values, form = numbers_as(column.name, amounts, column.number, column.gap_labels)
    if form.boolean:
        values[matches(cells.texts, f"{_TRUE}|(?i)^y(es)?$")] = 1.0
        values[matches(cells.texts, f"{_FALSE}|(?i)^no?$")] = 0.0
    read = ~np.isnan(values)
    if learn and (usual := values[read & ~could_be_placeholder(values)]).size:
        form = replace(form, low=float(usual.min()), high=float(usual.max()))

    def count(chosen: Mask, what: str) -> str:
        return _count(cells.rows(chosen[: len(read)] & read), what)

    notes = [f"in {form.unit}" * bool(form.unit), "decimal comma" * (form.decimal == "comma")]
    notes.append("true is 1 and false is 0" * form.boolean)
    if scan.exponents is not None and not form.time:
        resized = (amounts.factors != form.factor) & (amounts.factors > 1)
        notes += [
            count(resized, "with magnitudes such as k multiplied out"),
            count(np.isin(np.arange(len(read)), scan.ranges), "ranges taken at their midpoints"),
            count(matches(cells.texts, r"\d.*\+(\D|$)"), "like 10+ taken at their lower limit"),
            count(matches(cells.texts, GARBLED), "garbled signs, such as â‚¬ for €, mended"),
        ]
    return replace(column, number=form).noting(*notes), values, amounts


def _read_feature(column: Column, scan: Scan, conventions: Conventions, learn: bool) -> Reading:
    column, values, amounts = read_numbers(column, scan, conventions, learn)
    cells, form, unreadable = scan.cells, column.number, np.isnan(values)
    column = _counting_gaps(column, cells, unreadable)
    if form.low is not None and form.high is not None:
        unknown = placeholders(values, form.low, form.high)
        if rows := cells.rows(unknown):
            note = f"{rows:,} placeholders like {cells.example(unknown)} taken as missing"
            column = replace(column, missing=column.missing + rows).noting(note)
            values[unknown] = np.nan
    is_number = scan.is_number

    def stray_unit(at: int) -> str | None:
        unit = amounts.unit_of(at) if unreadable[at] else ""
        return ("" if unit == form.base_unit else unit) if is_number[at] else None

    return Reading(
        column, values[cells.codes], gaps_in(cells, values, stray_unit, column.gap_labels)
    )


def _as_numbers(name: str, scan: Scan, conventions: Conventions) -> Reading:
    return _learnt(
        _read_feature(Column(name, "numeric"), scan, conventions, learn=True), scan.cells
    )


def _is_boolean(cells: Cells) -> bool:
    if len(cells.texts) > 20:
        return False
    words = matches(cells.texts, f"{_TRUE}|{_FALSE}")
    return bool(words.any() and (words | cells.missing | matches(cells.texts, "^[01]$")).all())


def _holds_numbers(scan: Scan) -> bool:
    cells = scan.cells
    if scan.time:
        return True
    if cells.share(scan.is_number) < 0.5:
        return False
    distinct, numbers = int(scan.is_number.sum()), scan.rows.sum()
    if distinct <= 12:
        rungs = (~scan.is_number & ~cells.missing) | matches(cells.texts, r"^\d ?\+")
        shared = cells.rows(rungs & (cells.counts >= FEWEST_IN_LEVEL))
        if is_common(shared, cells.rows(~cells.missing)):
            return False  # a short scale with a rung such as "5+" or "studio"
    units = scan.units(scan.counts_money)
    commonest = max(units.values(), default=0)
    prefixed = np.array([bool(affix and affix.prefix) for affix in scan.affixes])[scan.affix_of]
    if is_common(scan.rows[prefixed].sum(), numbers):
        return not is_common(numbers - commonest, numbers)  # Size 12, but not Audi 80 and Fiat 500
    others = units.total() - commonest
    if not is_common(others, numbers):
        return True
    labels = distinct <= min(30, len(cells.codes) / 3)  # such as 1Story and 1.5Fin
    addresses = len(units) > 3 and others > numbers / 4
    return not (labels or addresses)


def _as_levels(column: Column, cells: Cells, keep: bool = False) -> Reading:
    free_text = Reading(Column(column.name, "text", "free text: values seldom repeat"))
    rows = cells.rows(~cells.missing)
    if not keep and len(cells.texts) > max(0.9 * rows, 1000):
        return free_text  # known without the cost of folding every spelling
    levels = Levels.of(cells.texts.to_pylist(), cells.codes)
    if len(levels.labels) == 1:
        return Reading(Column(column.name, "dropped", "constant"))
    repeated = levels.counts[levels.counts >= FEWEST_IN_LEVEL].sum() - cells.rows(cells.missing)
    if not keep and len(levels.labels) > rows / 2 > 2 and repeated < 0.2 * rows:
        return free_text
    merged = len(cells.texts.unique()) - len(levels.labels)
    notes = f"{len(levels.labels):,} levels", _count(merged, "spellings merged")
    return Reading(column.noting(*notes), levels)


def _learnt(read: Reading, cells: Cells) -> Reading:
    """A column of numbers or dates, unless they turn out not to vary."""
    column, values, gaps = read
    assert isinstance(values, np.ndarray)
    if np.isnan(values).all():
        return Reading(Column(column.name, "dropped", "no cell could be read as a number"))
    if np.nanmin(values) == np.nanmax(values):  # a tick or a blank is still information
        return _as_levels(Column(column.name, "categorical"), cells, keep=True)
    commonest = [gaps.labels[at] for at in np.argsort(-gaps.counts, kind="stable")] if gaps else []
    labels = [label for label in commonest if label not in ("", BLANK)]
    return Reading(replace(column, gap_labels=labels[:_MOST_GAP_LABELS]), values, gaps)


def _counting_gaps(column: Column, cells: Cells, absent: Mask) -> Column:
    stray = absent & ~cells.missing
    notes = [_count(cells.rows(cells.missing), "missing")]
    if stray.any():
        notes.append(f"{cells.rows(stray):,} like {cells.example(stray)} taken as missing")
    return replace(column, missing=cells.rows(absent)).noting(*notes)


def _count(number: int, what: str) -> str:
    return f"{number:,} {what}" if number else ""
