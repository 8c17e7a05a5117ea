"""The rows of a column that have no number, and why."""

from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Array, Mask
from analysis.reading.cells import Cells, mask
from analysis.reading.levels import BLANK, FEWEST_IN_LEVEL, Levels, level_key
from analysis.reading.numbers.units import unit_key
from analysis.reading.privacy import digest, may_show

# What people and programs type for "not known".
_NINES = [10.0**digits - short for digits in range(2, 16) for short in (1, 0.1, 0.01)]
_ONE_DIGIT = [int(digit * length) for digit in "178" for length in range(4, 11)]
_TYPE_LIMITS = [2**15 - 1, 2**16 - 1, 2**31 - 1, 2**31, 2**32 - 1]
_PLACEHOLDERS = [*_NINES, *_ONE_DIGIT, *_TYPE_LIMITS, 888, 998, 9998, 99998]
_NEGATIVE_ONLY = [-1, -9, -999.25, -(2**15)]
_EITHER_SIGN = [sign * size for size in _PLACEHOLDERS for sign in (1, -1)]
MOST_GAP_LABELS = 20  # of a column, so that a saved model stays small
REACH = 2  # times a column's span or size: a real value is seldom further than that from the rest
LOWEST_FLOOR, GROUND_FLOORS = -9, 2  # where values start as low as 2, a -1 can be a basement


def usual_span(values: Array) -> tuple[float | None, float | None]:
    """The lowest and highest of the values that cannot be placeholders."""
    usual = values[~np.isnan(values) & ~_could_be_placeholder(values)]
    return (float(usual.min()), float(usual.max())) if len(usual) else (None, None)


def _could_be_placeholder(values: Array) -> Mask:
    return mask(pc.is_in(values, pa.array(_EITHER_SIGN + _NEGATIVE_ONLY, pa.float64())))


def placeholders(values: Array, low: float | None, high: float | None) -> Mask:
    """Those that are far outside the span of a column's other values, if that is known."""
    if low is None or high is None or low == high:
        return np.zeros(len(values), dtype=bool)
    reach = REACH * max(high - low, abs(high), abs(low))
    lowest = low - reach
    if low >= 0:  # a column of sizes, which cannot be negative
        lowest = 0 if low > GROUND_FLOORS else max(lowest, LOWEST_FLOOR)
    far = (values > high + reach) | (values < lowest)
    if far.any():
        far[far] = _could_be_placeholder(values[far])
    return far


def placeholder_labels(cells: Cells, values: Array, known: list[str] | None) -> dict[str, str]:
    """A 999 that many training rows share may be meant, as in a lease, so it keeps its name."""
    if known is None:
        distinct, rows = np.unique(values, return_counts=True)
        known = [f"{value:.15g}" for value in distinct[(rows >= FEWEST_IN_LEVEL) & (distinct > 0)]]
    _, first_rows = np.unique(cells.codes, return_index=True)
    names = (f"{value:.15g}" for value in values[first_rows])
    return {
        text: name if name in known else BLANK
        for text, name in zip(cells.texts.to_pylist(), names, strict=True)
    }


def gaps_in(cells: Cells, absent: Mask, labels: dict[str, str], known: list[str]) -> Levels:
    """Code 0, labelled "", is a row that has a number. The other labels say why a row has none.

    A cell is its own label, unless `labels` gives it another, such as its stray unit. Labels take
    the spelling in `known`, so that acre and Acres are one label in every file.
    """
    gaps = cells.where(absent)
    spelling = {_key(label): label for label in known}
    texts, position = gaps.texts.to_pylist(), {"": 0}
    code_of = np.zeros(len(texts), dtype=np.int32)
    for at in np.argsort(-gaps.counts, kind="stable"):
        label = BLANK if gaps.missing[at] else " ".join(labels.get(texts[at], texts[at]).split())
        label = spelling.setdefault(_key(label), label)
        code_of[at] = position.setdefault(label, len(position))
    codes = np.zeros(len(absent), dtype=np.int32)
    codes[absent] = code_of[gaps.codes]
    return Levels(list(position), codes)


def labels_to_save(gaps: Levels) -> list[str]:
    """The commonest kinds of gap, for a model to know again. A private one is a digest."""
    counts = gaps.counts
    commonest = ((gaps.labels[at], counts[at]) for at in np.argsort(-counts, kind="stable"))
    named = ((label, rows) for label, rows in commonest if label not in ("", BLANK))
    return [
        label if may_show(label, rows) else digest(_key(label))
        for label, rows in islice(named, MOST_GAP_LABELS)
    ]


def _key(label: str) -> str:
    return unit_key(level_key(label))
