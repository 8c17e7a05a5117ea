"""Decide what a column is: numbers, dates, levels, free text, or nothing of use."""

from dataclasses import replace

import numpy as np

from analysis.core.arrays import Array
from analysis.reading.cells import Cells, is_common, is_text, matches
from analysis.reading.columns import Column, Reading, Role, number_reading, read_as
from analysis.reading.dates import COMPACT, MOSTLY, holds_dates, is_date
from analysis.reading.identifiers import (
    is_code,
    is_mostly_unique,
    is_named_as_label,
    names_items,
    numbering,
)
from analysis.reading.levels import BLANK, FEWEST_IN_LEVEL, Levels
from analysis.reading.names import words_in
from analysis.reading.numbers import (
    Numbers,
    counted,
    in_plain_form,
    is_boolean,
    read_numbers,
    read_written,
)
from analysis.reading.plain import is_fraction, plain_numbers, plain_seconds
from analysis.reading.scan import Scan
from analysis.reading.sheet import Sheet

LONGEST_MEASURE = 1e16  # a whole number with more digits than a float keeps is a serial number
MOST_GAP_LABELS = 20  # of a column, so that a saved model stays small
FEWEST_NUMBERS = 0.5  # of the filled cells: with fewer, the words are what the column is about
MOST_RUNGS = 12  # numbers in a scale such as 1, 2, 3, 4+. More than that measure something
MOST_LABELS, ROWS_A_LABEL = 30, 3  # labels such as 1Story and 1.5Fin are few, and they repeat
MOST_UNITS, STREETS = 3, 0.25  # more "units" than that, on this share of rows, are street names
NEARLY_ALL, MANY_TEXTS = 0.9, 1000  # this many different texts are free text, however spelt
FEWEST_IN_LEVELS = 0.2  # of the rows: with fewer in common levels, varied text is free text
_PADDED = r"^\s*0\d"  # as the postcode 02134 is


def interpret(name: str, cells: Cells, sheet: Sheet, wanted: Role | None = None) -> Reading:
    """A column's role and values. `wanted` is the user's word."""
    words = words_in(name)
    unnamed = words.startswith("unnamed ") or bool(
        sheet.header and not sheet.header[sheet.names[name]].strip()
    )
    may_be_labels = unnamed or not sheet.header or is_named_as_label(words)
    plain = plain_numbers(cells.stored)
    if plain is not None and _are_measures(words, cells, plain, may_be_labels):
        if wanted == "dropped":
            return Reading(Column(name, "dropped", "as asked"))
        if wanted != "categorical":
            return _as_numbers(name, cells, in_plain_form(cells, plain))
    if wanted is None and not may_be_labels:
        seconds = plain_seconds(cells.stored, local_time=True)
        if seconds is not None and (dated := np.count_nonzero(~np.isnan(seconds))):
            return _as_dates(name, cells, sheet, int(dated))
    return _interpret_text(name, cells, sheet, wanted, unnamed)


def _are_measures(words: str, cells: Cells, values: Array, may_be_labels: bool) -> bool:
    """Whether plain numbers are surely quantities, and not ids, codes or dates such as 20240131."""
    known = values[~np.isnan(values)]
    if not len(known) or known.max() >= LONGEST_MEASURE:
        return False
    named_as_date = "date" in words.split()
    if is_text(cells.stored) and (named_as_date or matches(cells.stored, _PADDED).any()):
        return False
    if may_be_labels or named_as_date:  # these are whole numbers
        return 2 * int(is_fraction(known).sum()) > len(known)
    return True


def _interpret_text(
    name: str, cells: Cells, sheet: Sheet, wanted: Role | None, unnamed: bool
) -> Reading:
    words = words_in(name)
    numbers = numbering(words, unnamed, bool(sheet.header), cells)
    is_id = wanted != "numeric" and (numbers == "item" or names_items(words, cells))
    if wanted == "dropped":
        read = Reading(Column(name, "dropped", "as asked"))
    elif cells.missing.all() and len(cells.texts.unique()) == 1:
        read = Reading(Column(name, "dropped", "empty"))
    elif wanted == "categorical":
        read = _as_levels(Column(name, "categorical", "as asked"), cells, keep=True)
    elif wanted == "numeric":
        read = _as_numbers(name, cells, read_numbers(name, cells, sheet, None, []))
    elif numbers or (is_id and is_mostly_unique(len(cells.texts), cells.rows(~cells.missing))):
        read = Reading(Column(name, "dropped", "an identifier" if is_id else "a row number"))
    else:
        read = _guess(name, cells, sheet, is_id)
    if is_id and read.column.role == "text":
        read = Reading(Column(name, "dropped", "an identifier"))
    return read._replace(column=replace(read.column, is_id=is_id))


def _guess(name: str, cells: Cells, sheet: Sheet, is_id: bool) -> Reading:
    words = words_in(name)
    dated = is_date(cells)
    if "date" in words.split():
        dated = dated | matches(cells.texts, COMPACT)
    if holds_dates(cells, dated):
        return _as_dates(name, cells, sheet, cells.rows(dated))
    if is_code(words, cells):
        return _as_levels(Column(name, "categorical", "a code, not a quantity"), cells)
    if not is_id and (_holds_numbers(scan := Scan.of(cells)) or is_boolean(cells)):
        return _as_numbers(name, cells, read_written(name, scan, sheet, None, []))
    return _as_levels(Column(name, "categorical"), cells)


def _as_dates(name: str, cells: Cells, sheet: Sheet, dated_rows: int) -> Reading:
    read = read_as(Column(name, "date", local_time=True), cells, sheet)
    if len(cells) - read.column.missing >= MOSTLY * dated_rows:
        return _if_it_varies(read, cells)
    return _as_levels(Column(name, "categorical", "not readable as dates"), cells)


def _as_numbers(name: str, cells: Cells, numbers: Numbers) -> Reading:
    read = number_reading(Column(name, "numeric"), cells, numbers, learn=True)
    return _if_it_varies(read, cells)


def _holds_numbers(scan: Scan) -> bool:
    if scan.time:
        return True
    if scan.cells.share(scan.is_number) < FEWEST_NUMBERS or _is_short_scale(scan):
        return False
    units, numbers = scan.units(scan.counts_money), scan.rows.sum()
    commonest = max(units.values(), default=0)
    if scan.is_common(scan.prefixed):
        return not is_common(numbers - commonest, numbers)  # Size 12, but not Audi 80 and Fiat 500
    others = units.total() - commonest
    labels = scan.is_number.sum() <= min(MOST_LABELS, len(scan.cells) / ROWS_A_LABEL)
    addresses = len(units) > MOST_UNITS and others > STREETS * numbers
    return not (is_common(others, numbers) and (labels or addresses))


def _is_short_scale(scan: Scan) -> bool:
    """A few numbers, with a common rung such as "5+" or "studio"."""
    cells = scan.cells
    if scan.is_number.sum() > MOST_RUNGS:
        return False
    rungs = (~scan.is_number & ~cells.missing) | matches(cells.texts, r"^\d ?\+")
    shared = cells.rows(rungs & (cells.counts >= FEWEST_IN_LEVEL))
    return is_common(shared, cells.rows(~cells.missing))


def _as_levels(column: Column, cells: Cells, keep: bool = False) -> Reading:
    free_text = Reading(Column(column.name, "text", "free text: values seldom repeat"))
    rows = cells.rows(~cells.missing)
    if not keep and len(cells.texts) > max(NEARLY_ALL * rows, MANY_TEXTS):
        return free_text  # known without the cost of folding every spelling
    levels = Levels.of(cells.texts.to_pylist(), cells.codes)
    if len(levels.labels) == 1:
        return Reading(Column(column.name, "dropped", "constant"))
    repeated = levels.counts[levels.counts >= FEWEST_IN_LEVEL].sum() - cells.rows(cells.missing)
    is_varied = rows >= FEWEST_IN_LEVEL and 2 * len(levels.labels) > rows
    if not keep and is_varied and repeated < FEWEST_IN_LEVELS * rows:
        return free_text
    merged = len(cells.texts.unique()) - len(levels.labels)
    notes = f"{len(levels.labels):,} levels", counted(merged, "spellings merged")
    return Reading(column.noting(*notes), levels)


def _if_it_varies(read: Reading, cells: Cells) -> Reading:
    """A column of numbers or dates, unless they turn out not to vary."""
    column, values, gaps = read
    assert isinstance(values, np.ndarray)
    if np.isnan(values).all():
        return Reading(Column(column.name, "dropped", "no cell could be read as a number"))
    if np.nanmin(values) == np.nanmax(values):  # a tick or a blank is still information
        return _as_levels(Column(column.name, "categorical"), cells, keep=True)
    commonest = [gaps.labels[at] for at in np.argsort(-gaps.counts, kind="stable")] if gaps else []
    labels = [label for label in commonest if label not in ("", BLANK)]
    return Reading(replace(column, gap_labels=labels[:MOST_GAP_LABELS]), values, gaps)
