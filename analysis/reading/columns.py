"""Decide what each column is, and read it as that."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

import numpy as np
import pyarrow.compute as pc

from analysis.core.arrays import Array
from analysis.reading.cells import Cells, matches
from analysis.reading.conventions import Conventions
from analysis.reading.dates import COMPACT, is_date, read_dates
from analysis.reading.levels import FEWEST_IN_LEVEL, Levels
from analysis.reading.names import words_in
from analysis.reading.numbers import MAIN_SHARE, NumberFormat, read_scan
from analysis.reading.scan import Scan

Role: TypeAlias = Literal["numeric", "categorical", "date", "dropped"]
Values: TypeAlias = Array | Levels

_ID = re.compile(r"(^| )(id|pid|uid|uuid|key|sku|serial|编号|序号)$|^id ")
_COUNTER = re.compile(r"(^| )(no|nr|num|number|#)$|^(order|row|rownames|index|idx)$")
_CODE = re.compile(r"\b(zip|zipcode|postcode|postal|pincode|plz|cep|fips)\b|\bcode$|邮编|邮政编码")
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

    def noting(self, *notes: str) -> "Column":
        return replace(self, note="; ".join(filter(None, (self.note, *notes))))


def interpret(
    name: str, cells: Cells, conventions: Conventions, wanted: Role | None = None
) -> tuple[Column, Values | None]:
    """A column's role and values, the values None if it is dropped. `wanted` is the user's word."""
    if cells.missing.all() and len(cells.texts.unique()) == 1:
        return Column(name, "dropped", "empty"), None
    words = words_in(name)
    if wanted == "categorical":
        return _as_levels(Column(name, "categorical", "as asked"), cells, keep=True)
    compact = "date" in words.split() and cells.share(matches(cells.texts, COMPACT)) >= 0.8
    if not wanted and (compact or cells.share(is_date(cells)) >= 0.8):
        column, dates = read_as(Column(name, "date"), cells, conventions)
        assert not isinstance(dates, Levels)
        if (~np.isnan(dates)).sum() >= 0.8 * cells.rows(~cells.missing):
            return _unless_constant(column, dates, cells)
        return _as_levels(Column(name, "categorical", "not readable as dates"), cells)

    scan = Scan.of(cells)
    if wanted != "numeric":
        if not (_is_boolean(cells) or _holds_numbers(scan)):
            return _as_levels(Column(name, "categorical"), cells)
        unnamed = name in conventions.sheet.unnamed or words.startswith("unnamed ")
        if reason := _identifier(words, unnamed, cells):
            return Column(name, "dropped", reason, is_id=reason == "an identifier"), None
        if _is_code(words, cells):
            return _as_levels(Column(name, "categorical", "a code, not a quantity"), cells)
    column, values = read_numbers(Column(name, "numeric"), scan, conventions, learn=True)
    return _unless_constant(_with_gaps(column, cells, values), values[cells.codes], cells)


def read_as(column: Column, cells: Cells, conventions: Conventions) -> tuple[Column, Values]:
    """Read cells in the role and format of a column that is already known."""
    if column.role == "categorical":
        return column, Levels.of(cells.texts.to_pylist(), cells.codes)
    if column.role == "date":
        values, order = read_dates(column.name, cells, conventions.dates, column.date_order)
        column = replace(column, date_order=order).noting("counted in years", order or "")
    else:
        column, values = read_numbers(column, Scan.of(cells), conventions, learn=False)
    return _with_gaps(column, cells, values), values[cells.codes]


def read_numbers(
    column: Column, scan: Scan, conventions: Conventions, learn: bool
) -> tuple[Column, Array]:
    """The number that each distinct value stands for."""
    values, form = read_scan(column.name, scan, conventions, None if learn else column.number)
    if learn and _is_boolean(scan.cells):
        form = replace(form, boolean=True)
    if form.boolean:
        values[matches(scan.cells.texts, f"{_TRUE}|(?i)^y(es)?$")] = 1.0
        values[matches(scan.cells.texts, f"{_FALSE}|(?i)^no?$")] = 0.0
    notes = {
        f"in {form.unit}": form.unit,
        "decimal comma": form.decimal == "comma",
        "true is 1 and false is 0": form.boolean,
        "magnitudes such as k multiplied out": form.magnitudes and form.factor == 1,
    }
    return replace(column, number=form).noting(*(note for note in notes if notes[note])), values


def _is_boolean(cells: Cells) -> bool:
    if len(cells.texts) > 20:
        return False
    words = matches(cells.texts, f"{_TRUE}|{_FALSE}")
    return bool(words.any() and (words | cells.missing | matches(cells.texts, "^[01]$")).all())


def _holds_numbers(scan: Scan) -> bool:
    cells, share = scan.cells, scan.cells.share(scan.is_number)
    distinct = int(scan.is_number.sum())
    words = ~scan.is_number & ~cells.missing
    if share < 0.5 or (distinct <= 12 and (cells.counts[words] >= FEWEST_IN_LEVEL).any()):
        return False  # text, or a short scale with a rung such as "5+" or "studio"
    units = scan.units(scan.counts_money, scan.affix_rows)
    if len(units) > 1 and distinct <= min(30, len(cells.codes) / 3):
        return False  # labels such as 1Story and 1.5Fin
    return len(units) <= 3 or max(units.values()) >= MAIN_SHARE * units.total()  # not addresses


def _identifier(words: str, unnamed: bool, cells: Cells) -> str | None:
    rows = len(cells.codes)
    named = unnamed or _ID.search(words) or _COUNTER.search(words)
    unique = len(cells.texts) >= 0.9 * rows
    if not (named or unique):
        return None
    if not matches(cells.texts, r"^\d{1,18}$").all():
        mangled = matches(cells.texts, r"(?i)^\d+\.0?$|e\+\d\d$") | cells.missing  # 1.7E+17
        return "an identifier" if named and unique and mangled.all() else None
    numbers = pc.cast(cells.texts, "int64").to_numpy()[cells.codes]
    counts_up = np.mean(np.diff(numbers) == 1) >= 0.8
    from_one = numbers.min() <= 1 and len(cells.texts) == rows
    if (counts_up and named) or (from_one and (counts_up or numbers.max() <= rows)):
        return "a row number"
    return "an identifier" if named and (unique or (unnamed and len(cells.texts) > 20)) else None


def _is_code(words: str, cells: Cells) -> bool:
    whole = matches(cells.texts, r"^\d+(\.0+)?$")
    padded = matches(cells.texts, r"^0\d\d+$")
    lengths = np.unique(pc.utf8_length(cells.texts.filter(~cells.missing)))
    named = bool(_CODE.search(words) or _ID.search(words))
    return cells.share(whole) > 0.8 and (named or bool(padded.any() and len(lengths) == 1))


def _as_levels(column: Column, cells: Cells, keep: bool = False) -> tuple[Column, Values | None]:
    free_text = Column(column.name, "dropped", "free text or an identifier: values seldom repeat")
    rows = cells.rows(~cells.missing)
    if not keep and len(cells.texts) > max(0.9 * rows, 1000):
        return free_text, None  # known without the cost of folding every spelling
    levels = Levels.of(cells.texts.to_pylist(), cells.codes)
    if len(levels.labels) == 1:
        return Column(column.name, "dropped", "constant"), None
    repeated = levels.counts[levels.counts >= FEWEST_IN_LEVEL].sum() - cells.rows(cells.missing)
    if not keep and len(levels.labels) > rows / 2 > 2 and repeated < 0.2 * rows:
        return free_text, None
    merged = len(cells.texts.unique()) - len(levels.labels)
    return column.noting(
        f"{len(levels.labels):,} levels", _count(merged, "spellings merged")
    ), levels


def _unless_constant(column: Column, values: Array, cells: Cells) -> tuple[Column, Values | None]:
    if np.isnan(values).all():
        return Column(column.name, "dropped", "no cell could be read as a number"), None
    if np.nanmin(values) == np.nanmax(values):  # a tick or a blank is still information
        return _as_levels(Column(column.name, "categorical"), cells, keep=True)
    return column, values


def _with_gaps(column: Column, cells: Cells, values: Array) -> Column:
    stray = np.isnan(values) & ~cells.missing
    notes = [_count(cells.rows(cells.missing), "missing")]
    if stray.any():
        notes.append(f"{cells.rows(stray):,} like {cells.example(stray)} taken as missing")
    return replace(column, missing=cells.rows(cells.missing | stray)).noting(*notes)


def _count(number: int, what: str) -> str:
    return f"{number:,} {what}" if number else ""
