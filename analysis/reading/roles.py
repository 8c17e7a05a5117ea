"""Decide what a column is: numbers, dates, levels, free text, or nothing of use."""

from dataclasses import replace

import numpy as np

from analysis.reading.cells import Cells, is_common, matches
from analysis.reading.columns import (
    Column,
    Reading,
    Role,
    counted,
    is_boolean,
    read_as,
    read_feature,
)
from analysis.reading.conventions import Conventions
from analysis.reading.dates import COMPACT, MOSTLY, holds_dates, is_date
from analysis.reading.identifiers import is_code, is_mostly_unique, names_items, numbering
from analysis.reading.levels import BLANK, FEWEST_IN_LEVEL, Levels
from analysis.reading.names import words_in
from analysis.reading.scan import Scan

_MOST_GAP_LABELS = 20


def interpret(
    name: str, cells: Cells, conventions: Conventions, wanted: Role | None = None
) -> Reading:
    """A column's role and values. `wanted` is the user's word."""
    sheet, words = conventions.sheet, words_in(name)
    unnamed = name in sheet.unnamed or words.startswith("unnamed ")
    numbers = numbering(words, unnamed, sheet.has_header, cells)
    is_id = wanted != "numeric" and (numbers == "item" or names_items(words, cells))
    if wanted == "dropped":
        read = Reading(Column(name, "dropped", "as asked"))
    elif cells.missing.all() and len(cells.texts.unique()) == 1:
        read = Reading(Column(name, "dropped", "empty"))
    elif wanted == "categorical":
        read = _as_levels(Column(name, "categorical", "as asked"), cells, keep=True)
    elif wanted == "numeric":
        read = _as_numbers(name, Scan.of(cells), conventions)
    elif numbers or (is_id and is_mostly_unique(len(cells.texts), cells.rows(~cells.missing))):
        read = Reading(Column(name, "dropped", "an identifier" if is_id else "a row number"))
    else:
        read = _guess(name, cells, conventions, is_id)
    if is_id and read.column.role == "text":
        read = Reading(Column(name, "dropped", "an identifier"))
    return read._replace(column=replace(read.column, is_id=is_id))


def _guess(name: str, cells: Cells, conventions: Conventions, is_id: bool) -> Reading:
    words = words_in(name)
    dated = is_date(cells)
    if "date" in words.split():
        dated = dated | matches(cells.texts, COMPACT)
    if holds_dates(cells, dated):
        read = read_as(Column(name, "date", local_time=True), cells, conventions)
        if len(cells.codes) - read.column.missing >= MOSTLY * cells.rows(dated):
            return _if_it_varies(read, cells)
        return _as_levels(Column(name, "categorical", "not readable as dates"), cells)
    if is_code(words, cells):
        return _as_levels(Column(name, "categorical", "a code, not a quantity"), cells)
    if not is_id and (_holds_numbers(scan := Scan.of(cells)) or is_boolean(cells)):
        return _as_numbers(name, scan, conventions)
    return _as_levels(Column(name, "categorical"), cells)


def _as_numbers(name: str, scan: Scan, conventions: Conventions) -> Reading:
    read = read_feature(Column(name, "numeric"), scan, conventions, learn=True)
    return _if_it_varies(read, scan.cells)


def _holds_numbers(scan: Scan) -> bool:
    if scan.time:
        return True
    if scan.cells.share(scan.is_number) < 0.5 or _is_short_scale(scan):
        return False
    units, numbers = scan.units(scan.counts_money), scan.rows.sum()
    commonest = max(units.values(), default=0)
    if scan.is_common(scan.prefixed):
        return not is_common(numbers - commonest, numbers)  # Size 12, but not Audi 80 and Fiat 500
    others = units.total() - commonest
    labels = scan.is_number.sum() <= min(30, len(scan.cells.codes) / 3)  # 1Story and 1.5Fin
    addresses = len(units) > 3 and others > numbers / 4
    return not (is_common(others, numbers) and (labels or addresses))


def _is_short_scale(scan: Scan) -> bool:
    """A few numbers, with a common rung such as "5+" or "studio"."""
    cells = scan.cells
    if scan.is_number.sum() > 12:
        return False
    rungs = (~scan.is_number & ~cells.missing) | matches(cells.texts, r"^\d ?\+")
    shared = cells.rows(rungs & (cells.counts >= FEWEST_IN_LEVEL))
    return is_common(shared, cells.rows(~cells.missing))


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
    return Reading(replace(column, gap_labels=labels[:_MOST_GAP_LABELS]), values, gaps)
