"""Decide what a column is: numbers, dates, levels, free text, or nothing of use."""

from dataclasses import replace

import numpy as np

from analysis.core.arrays import Array, Mask
from analysis.notes import counted, note
from analysis.reading.cells import Cells, is_common, is_most, is_text, matches
from analysis.reading.columns import Column, Reading, Role, date_reading, number_reading
from analysis.reading.gaps import labels_to_save
from analysis.reading.identifiers import (
    is_code,
    is_mostly_unique,
    is_named_as_label,
    names_items,
    numbering,
)
from analysis.reading.levels import FEWEST_IN_LEVEL, Levels
from analysis.reading.names import words_in
from analysis.reading.numbers.first_numbers import (
    read_cut,
    read_first_numbers,
    without_joined_numbers,
)
from analysis.reading.numbers.form import is_boolean, read_plain
from analysis.reading.numbers.parsed import NumberFormat, ParsedNumbers
from analysis.reading.numbers.written import Written
from analysis.reading.plain import is_fraction
from analysis.reading.sheet import Sheet
from analysis.reading.written_dates import (
    COMPACT,
    FEWEST_AMONG_WORDS,
    Dates,
    date_shaped,
    holds_dates,
    parse_dates,
    plain_dates,
    refuse_unreadable,
)

LONGEST_MEASURE = 1e16  # a whole number with more digits than a float keeps is a serial number
FEWEST_NUMBERS = 0.5  # of the filled cells: with fewer, the words are what the column is about
MOST_RUNGS = 12  # numbers in a scale such as 1, 2, 3, 4+. More than that measure something
MOST_LABELS, ROWS_A_LABEL = 30, 3  # labels such as 1Story and 1.5Fin are few, and they repeat
MOST_UNITS, STREETS = 3, 0.25  # more "units" than that, on this share of rows, are street names
NEARLY_ALL, MANY_TEXTS = 0.9, 1000  # this many different texts are free text, however spelt
LEAST_SHARE_IN_LEVELS = 0.2  # of the rows: with fewer in common levels, varied text is free text
_PADDED = r"^\s*0\d"  # as the postcode 02134 is


def interpret(cells: Cells, sheet: Sheet, wanted: Role | None = None) -> Reading:
    """A column's role and values. `wanted` is the user's word."""
    words = words_in(cells.name)
    # Most columns are plain numbers or dates, whose distinct values are never listed.
    may_be_labels = sheet.is_unnamed(cells.name) or not sheet.header or is_named_as_label(words)
    numbers = read_plain(cells) if wanted != "categorical" else None
    if numbers and _are_measures(cells, numbers.values, may_be_labels):
        return _dropped(cells, "as_asked") if wanted == "dropped" else _as_numbers(cells, numbers)
    if wanted is None and not may_be_labels:
        dates = plain_dates(cells, local_time=True)
        if dates and not np.isnan(dates.years).all():
            return _as_dates(cells, dates)

    numbered = numbering(words, sheet.is_unnamed(cells.name), bool(sheet.header), cells)
    is_id = wanted != "numeric" and (numbered == "item" or names_items(words, cells))
    if wanted == "dropped":
        read = _dropped(cells, "as_asked")
    elif cells.missing.all() and len(cells.texts.unique()) == 1:
        read = _dropped(cells, "empty")
    elif wanted == "categorical":
        read = _as_levels(cells, "as_asked", keep=True)
    elif wanted == "numeric":
        read = _as_numbers(cells, numbers or read_first_numbers(cells, sheet))
    elif numbered or (is_id and is_mostly_unique(len(cells.texts), cells.filled)):
        read = _dropped(cells, "identifier" if is_id else "row_number")
    else:
        read = _guess(cells, sheet, is_id)
    if is_id and read.column.role == "text":
        read = _dropped(cells, "identifier")
    return read._replace(column=replace(read.column, is_id=is_id))


def _are_measures(cells: Cells, values: Array, may_be_labels: bool) -> bool:
    """Whether plain numbers are surely quantities, and not ids, codes or dates such as 20240131."""
    known = values[~np.isnan(values)]
    if not len(known) or known.max() >= LONGEST_MEASURE:
        return False
    if is_text(cells.stored) and (_named_as_date(cells) or matches(cells.stored, _PADDED).any()):
        return False
    if may_be_labels or _named_as_date(cells):  # ids and such dates are whole numbers
        return is_most(is_fraction(known).sum(), len(known))
    return True


def _named_as_date(cells: Cells) -> bool:
    return "date" in words_in(cells.name).split()


def _guess(cells: Cells, sheet: Sheet, is_id: bool) -> Reading:
    dated = date_shaped(cells)
    if _named_as_date(cells):
        dated = dated | matches(cells.texts, COMPACT)
    if holds_dates(cells, dated):
        return _as_dates(cells, parse_dates(cells, sheet.asked.dates, None, local_time=True))
    if is_code(words_in(cells.name), cells):
        return _as_levels(cells, "code")
    if is_id:
        return _as_levels(cells)
    written = Written.of(cells)
    if not _are_few_labels(cells, ~cells.missing):  # as 3/2 and 205/55 may be
        written = without_joined_numbers(written)
    if _holds_numbers(written) or is_boolean(cells):
        return _as_numbers(cells, read_cut(written, sheet))
    return _as_levels(cells)


def _holds_numbers(written: Written) -> bool:
    cells, numbers = written.cells, written.votes.sum()
    if written.time:
        return True
    if cells.share(written.holds_number) < FEWEST_NUMBERS or _is_short_scale(written):
        return False
    units = written.units()
    commonest = max(units.values(), default=0)
    if written.is_common(written.each(lambda affix: bool(affix.prefix))):
        return not is_common(numbers - commonest, numbers)  # Size 12, but not Audi 80 and Fiat 500
    others = sum(units.values()) - commonest
    if not is_common(others, numbers):
        return True
    are_labels = _are_few_labels(cells, written.holds_number)
    are_addresses = len(units) > MOST_UNITS and others > STREETS * numbers
    return not (are_labels or are_addresses)


def _are_few_labels(cells: Cells, chosen: Mask) -> bool:
    return bool(chosen.sum() <= min(MOST_LABELS, len(cells) / ROWS_A_LABEL))


def _is_short_scale(written: Written) -> bool:
    """A few numbers, with a common rung such as "5+" or "studio"."""
    cells = written.cells
    if written.holds_number.sum() > MOST_RUNGS:
        return False
    rungs = (~written.holds_number & ~cells.missing) | matches(cells.texts, r"^\d ?\+")
    return is_common(cells.rows(rungs & (cells.counts >= FEWEST_IN_LEVEL)), cells.filled)


def _dropped(cells: Cells, why: str) -> Reading:
    return Reading(Column(cells.name, "dropped", (note(why),)))


def _as_dates(cells: Cells, dates: Dates) -> Reading:
    real = ~np.isnan(dates.years)
    readable = np.count_nonzero(real | dates.not_known)
    # Counting the filled cells is slow, and the rows usually settle it.
    is_enough = is_most(readable, len(cells)) or readable >= FEWEST_AMONG_WORDS * cells.filled
    if not (real.any() and is_enough):
        return _as_levels(cells, "not_dates")
    refuse_unreadable(cells, dates)
    column = Column(cells.name, "date", local_time=True)
    if dates.language:
        column = column.noting(note("month_names", language=dates.language))
    return _if_it_varies(date_reading(column, cells, dates), cells)


def _as_numbers(cells: Cells, numbers: ParsedNumbers) -> Reading:
    read = number_reading(Column(cells.name, "numeric"), cells, numbers, learn=True)
    return _if_it_varies(read, cells)


def _as_levels(cells: Cells, why: str | None = None, keep: bool = False) -> Reading:
    """Levels; or free text, unless they are to be kept as levels."""
    free_text, rows = Reading(Column(cells.name, "text", (note("free_text"),))), cells.filled
    if not keep and len(cells.texts) > max(NEARLY_ALL * rows, MANY_TEXTS):
        return free_text  # known without the cost of folding every spelling
    levels = Levels.of(cells.texts.to_pylist(), cells.codes)
    if len(levels.labels) == 1:
        return _dropped(cells, "constant")
    repeated = levels.counts[levels.counts >= FEWEST_IN_LEVEL].sum() - cells.rows(cells.missing)
    is_varied = rows >= FEWEST_IN_LEVEL and is_most(len(levels.labels), rows)
    if not keep and is_varied and repeated < LEAST_SHARE_IN_LEVELS * rows:
        return free_text
    column = Column(
        cells.name, "categorical", (note(why),) if why else (), NumberFormat(as_shown=True)
    )
    merged = counted("merged", len(cells.texts.unique()) - len(levels.labels))
    return Reading(column.noting(note("levels", count=len(levels.labels)), *merged), levels)


def _if_it_varies(read: Reading, cells: Cells) -> Reading:
    """A column of numbers or dates, unless they turn out not to vary."""
    column, values, gaps = read
    assert isinstance(values, np.ndarray)
    if np.isnan(values).all():
        return _dropped(cells, "no_numbers")
    if np.nanmin(values) == np.nanmax(values):  # a tick or a blank is still information
        return _as_levels(cells, keep=True)
    return Reading(replace(column, gap_labels=labels_to_save(gaps) if gaps else []), values, gaps)
