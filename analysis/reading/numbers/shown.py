"""A workbook stores 0.1 and shows 10%, or stores 250 and shows €250. Text has only what is shown.

The stored number is what we learn from, as it is what pandas reads too. It is converted only to
suit a model that learnt the column the other way.
"""

from dataclasses import replace

import numpy as np

from analysis.core.arrays import Array
from analysis.errors import InputError
from analysis.reading.cells import Cells, is_text, matches
from analysis.reading.numbers.parsed import NumberFormat
from analysis.reading.numbers.units import are_two_currencies
from analysis.reading.numbers.written import Written
from analysis.reading.plain import is_fraction

FRACTION = "a percentage"  # stands in `Cells.shown` for a format that shows 0.1 as 10%
PLACES = 12  # so that 0.07 becomes 7, and not 7.000000000000001
LEEWAY = 2  # a number fits training's if it is at most this many times their highest
LARGEST_FRACTION = 2  # bare numbers that pass this are hardly fractions: it would be 200%


def with_unit_shown(form: NumberFormat, cells: Cells) -> NumberFormat:
    """A column's own form, with what its cells' formats add."""
    if (unit := _unit_shown(cells)) == FRACTION:
        return replace(form, fractions=True)
    return replace(form, unit=unit, base_unit=unit) if unit and not form.unit else form


def as_fractions(written: Written, amounts: Array) -> Array:
    """In a column of fractions, a typed 10% is 0.1."""
    in_percent = written.in_unit("%")
    values = np.where(in_percent, np.round(amounts / 100, PLACES), amounts)
    return np.where(in_percent | written.in_unit(""), values, np.nan)


def as_learnt(values: Array, cells: Cells, form: NumberFormat) -> tuple[Array, NumberFormat]:
    """Stored fractions become percents, if that is how training had them."""
    shown = _unit_shown(cells, form.base_unit)
    if form.base_unit == "%" and not shown:
        _refuse_possible_fractions(values, cells, form.high)
    if shown == FRACTION and _were_percents(form, values):
        return np.round(100 * values, PLACES), replace(form, unit="%")
    return values, form


def _were_percents(form: NumberFormat, fractions: Array) -> bool:
    """Whether training had 10% or a bare 10, where this column stores 0.1."""
    if form.base_unit or form.fractions:
        return form.base_unit == "%"
    return (form.high or 0) > LARGEST_FRACTION and _fit_as_percents(fractions, form.high)


def _unit_shown(cells: Cells, learnt: str = "") -> str:
    """The unit of a column's formats, which must be in one currency, and in training's."""
    if not cells.shown:
        return ""
    unit, *others = cells.shown
    if FRACTION not in cells.shown:  # one currency may be spelt in several ways
        others = [other for other in others if are_two_currencies(unit, other)]
    if others:
        raise InputError(
            f"column {cells.name!r} has cells formatted as {unit!r} and as {others[0]!r}; "
            "convert them to one, or for a feature use --drop"
        )
    if are_two_currencies(unit, learnt):
        raise InputError(
            f"column {cells.name!r} is formatted as {unit!r}, but was {learnt!r} in training; "
            "convert it, or change its format"
        )
    return unit


def _fit_as_percents(values: Array, highest: float | None) -> bool:
    """Whether a hundred times these numbers is about the size of those in training."""
    sizes = np.abs(values[np.abs(values) > 0])
    return bool(len(sizes) and highest and 100 * np.median(sizes) <= LEEWAY * highest)


def _refuse_possible_fractions(values: Array, cells: Cells, highest: float | None) -> None:
    """For a column that was learnt in %. Its bare numbers may be a workbook's stored fractions."""
    fractional = values[is_fraction(values)]
    if not len(fractional) or not _fit_as_percents(values, highest):
        return
    if not (is_text(cells.stored) and matches(cells.texts, "%").any()):
        raise InputError(
            f"column {cells.name!r} was in % in training, so {fractional[0]:g} could be "
            f"{fractional[0]:g}% or {100 * fractional[0]:g}%; write its numbers with a % sign"
        )
