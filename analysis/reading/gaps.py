"""The rows of a column that have no number, and why."""

from collections.abc import Callable

import numpy as np

from analysis.core.arrays import Array, Mask
from analysis.reading.cells import Cells
from analysis.reading.levels import BLANK, Levels, level_key
from analysis.reading.units import unit_key

# What people and programs type for "not known".
_NINES = [10.0**digits - short for digits in range(2, 16) for short in (1, 0.1, 0.01)]
_ONE_DIGIT = [int(digit * length) for digit in "178" for length in range(4, 11)]
_TYPE_LIMITS = [2**15 - 1, 2**16 - 1, 2**31 - 1, 2**31, 2**32 - 1]
_PLACEHOLDERS = [*_NINES, *_ONE_DIGIT, *_TYPE_LIMITS, 888, 998, 9998, 99998]
_NEGATIVE_ONLY = [-1, -9, -999.25, -(2**15)]


def could_be_placeholder(values: Array) -> Mask:
    return np.isin(np.abs(values), _PLACEHOLDERS) | np.isin(values, _NEGATIVE_ONLY)


def placeholders(values: Array, low: float | None, high: float | None) -> Mask:
    """Those that are far outside the span of a column's other values, if that is known."""
    if low is None or high is None:
        return np.zeros(len(values), dtype=bool)
    reach = 2 * max(high - low, abs(high), abs(low))
    far = (values > high + reach) | (values < low - reach)
    # Below zero is far from any column of sizes, but floor -1 is next to floors 0 and 1.
    impossible = (values < 0) & (low >= 0) & ((values < -9) | (low > 2))
    return could_be_placeholder(values) & (far | impossible) & (high > low)


def gaps_in(
    cells: Cells, values: Array, unit_of: Callable[[int], str | None], known: list[str]
) -> Levels | None:
    """Code 0, labelled "", is a row that has a number. The other labels say why a row has none.

    `unit_of` gives a value's stray unit, "" if it has none, and None for a word. Labels take the
    spelling in `known`, so that acre and Acres are one label in every file.
    """
    absent = np.flatnonzero(np.isnan(values))
    if not len(absent):
        return None
    spelling = {_key(label): label for label in known}
    position = {"": 0}
    codes = np.zeros(len(values), dtype=np.int32)
    absent = absent[np.argsort(-cells.counts[absent], kind="stable")]
    for at, text in zip(absent, cells.texts.take(absent).to_pylist(), strict=True):
        unit = "" if cells.missing[at] else unit_of(int(at))
        label = " ".join((text if unit is None else unit).split()) or BLANK
        codes[at] = position.setdefault(spelling.setdefault(_key(label), label), len(position))
    return Levels(list(position), codes[cells.codes])


def _key(label: str) -> str:
    return unit_key(level_key(label))
