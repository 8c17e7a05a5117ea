"""A workbook stores 0.1 and shows 10%. We learn what is shown, as a CSV file has nothing else.

A model that learnt bare numbers, or is given them, may mean either. That is settled here.
"""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from analysis.core.arrays import Array
from analysis.errors import InputError
from analysis.reading.cells import Cells, as_floats, is_text, matches
from analysis.reading.numbers.parsed import NumberFormat
from analysis.reading.numbers.units import are_two_currencies
from analysis.reading.numbers.written import Written
from analysis.reading.plain import is_fraction

PLACES = 12  # so that 0.07 becomes 7, and not 7.000000000000001
LEEWAY = 2  # a number fits training's if it is at most this many times their highest
LARGEST_FRACTION = 2  # bare numbers that pass this are hardly fractions: it would be 200%


def as_learnt(cells: Cells, known: NumberFormat) -> tuple[Cells, NumberFormat]:
    """A workbook's cells as shown or as stored, whichever a model knows; and the form to read."""
    if cells.unformatted is None or _knows_them_as_shown(cells, known):
        return cells, known
    _refuse_another_currency(cells, known.base_unit)
    # A 10% that was typed as text, among stored fractions, is a fraction too.
    return cells.as_stored, replace(known, fractions=True) if cells.shift > 0 else known


def _knows_them_as_shown(cells: Cells, known: NumberFormat) -> bool:
    if known.base_unit == "%":
        return known.as_shown or _has_percent_signs(cells)
    if cells.shift > 0 and not known.base_unit and not known.fractions:  # 0.1 is shown as 10%
        stored = _stored_numbers(cells)
        return (known.high or 0) > LARGEST_FRACTION and _fit_as_percents(stored, known.high)
    if cells.shift < 0 and known.as_shown and not known.unit:  # a stored 1200000 is shown as 1.2M
        return not _fit(_stored_numbers(cells), known.high)
    return known.as_shown


def _stored_numbers(cells: Cells) -> Array:
    """NaN for any text among them."""
    stored = cells.as_stored
    is_number = matches(stored.texts, r"^-?\d+(\.\d+)?(e[+-]?\d+)?$")
    return as_floats(pc.if_else(is_number, stored.texts, ""))[stored.codes]


def _refuse_another_currency(cells: Cells, learnt: str) -> None:
    """Stored numbers have no unit, so nothing later would see that they are in the wrong one."""
    unit, *others = Written.of(cells).common_units() or [""]
    if others := [other for other in others if are_two_currencies(unit, other)]:
        raise InputError(
            f"column {cells.name!r} has cells formatted as {unit!r} and as {others[0]!r}; "
            "convert them to one"
        )
    if are_two_currencies(unit, learnt):
        raise InputError(
            f"column {cells.name!r} is formatted as {unit!r}, but was {learnt!r} in training; "
            "convert it, or change its format"
        )


def as_fractions(written: Written, amounts: Array) -> Array:
    """In a column of fractions, a typed 10% is 0.1."""
    in_percent = written.in_unit("%")
    values = np.where(in_percent, np.round(amounts / 100, PLACES), amounts)
    return np.where(in_percent | written.in_unit(""), values, np.nan)


def in_percent_if_learnt(values: Array, cells: Cells, known: NumberFormat) -> Array:
    """Where training was in %, a column with no % sign may be a workbook's stored fractions."""
    if known.base_unit != "%" or _has_percent_signs(cells):
        return values
    if known.fractions:
        return np.round(100 * values, PLACES)
    fractional = values[is_fraction(values)]
    if len(fractional) and _fit_as_percents(values, known.high):
        raise InputError(
            f"column {cells.name!r} was in % in training, so {fractional[0]:g} could be "
            f"{fractional[0]:g}% or {100 * fractional[0]:g}%; write its numbers with a % sign"
        )
    return values


def _has_percent_signs(cells: Cells) -> bool:
    return is_text(cells.stored) and bool(matches(cells.texts, "%").any())


def _fit_as_percents(values: Array, highest: float | None) -> bool:
    return _fit(100 * values, highest)


def _fit(values: Array, highest: float | None) -> bool:
    """Whether these numbers are about the size of those in training, or smaller."""
    sizes = np.abs(values[np.abs(values) > 0])
    return bool(len(sizes) and highest and np.median(sizes) <= LEEWAY * highest)
