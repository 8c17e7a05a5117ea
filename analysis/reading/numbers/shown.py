"""A workbook stores 0.1 and shows 10%, or stores 250 and shows €250. Text has only what is shown.

The stored number is what we learn from, as it is what pandas reads too. It is converted only to
suit a model that learnt the column the other way.
"""

import numpy as np

from analysis.core.arrays import Array
from analysis.errors import InputError
from analysis.reading.cells import Cells, is_text, matches
from analysis.reading.numbers.units import currency_in, unit_key

PLACES = 12  # so that 0.07 becomes 7, and not 7.000000000000001


def as_percent(fractions: Array) -> Array:
    return np.round(100 * fractions, PLACES)


def as_fraction(percents: Array) -> Array:
    return np.round(percents / 100, PLACES)


def in_learnt_unit(values: Array, cells: Cells, unit: str, highest: float | None) -> Array:
    """A column's numbers, for a model that learnt them in `unit`, with `highest` the largest."""
    if unit == "%" and cells.shown == "%":
        return as_percent(values)
    if unit == "%" and highest is not None:
        _refuse_possible_fractions(values, cells, highest)
    learnt, shown = currency_in(unit), currency_in(cells.shown)
    if learnt and shown and unit_key(learnt) != unit_key(shown):
        raise InputError(
            f"column {cells.name!r} is formatted as {shown!r}, but was {learnt!r} in training; "
            "convert it, or change its format"
        )
    return values


def _refuse_possible_fractions(values: Array, cells: Cells, highest: float) -> None:
    """Bare numbers under 1 may be a sheet's percentages, if they would fit training's as such."""
    fractional = values[values % 1 > 0]
    if not len(fractional) or np.nanmax(np.abs(values)) > 1 or 100 * np.nanmedian(values) > highest:
        return
    if not (is_text(cells.stored) and matches(cells.texts, "%").any()):
        raise InputError(
            f"column {cells.name!r} was in % in training, so {fractional[0]:g} could be "
            f"{fractional[0]:g}% or {100 * fractional[0]:g}%; write its numbers with a % sign"
        )
