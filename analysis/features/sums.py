"""Columns of numbers that add up to another, or of which another is the average."""

from collections.abc import Iterable, Iterator
from itertools import compress

import numpy as np

from analysis.core.arrays import Array
from analysis.features.sample import spread_over
from analysis.reading.table import Table

ADDS_UP = 0.98  # the share of rows where a total must be the sum of its parts; a few are mistyped
FEWEST_SUMS = 10  # rows that add up; fewer can do so by chance
ARITHMETIC_ROWS = 2000  # enough to see that numbers add up
SUM_ROUNDING = 1e-3  # of a total, which may have been rounded apart from its parts
SWITCH_VALUES = 2  # a column with no more is a switch, and switches add up by their nature
RIDGE = 1e-9  # keeps the inverse finite where columns add up exactly
NEARLY_ALL = 0.9  # of a total. The year of building is more of the year of sale; a floor is less

# A number's name and values, all the numbers, and their weights in a fit of it.
type Fit = tuple[str, Array, dict[str, Array], Array]


def totals(table: Table) -> list[tuple[str, list[str]]]:
    """Each total, and its parts. The end of a span is no total, though it is a sum."""
    sums = _sums(_regressions(table))
    return [(total, parts) for total, parts in sums if not _start(table, total, parts)]


def spare_numbers(table: Table) -> set[str]:
    """The numbers that others say more plainly: each start of a span, and each average.

    The age and the year of sale say what the year of building does, and a model that had all three
    could share the credit among them in any way. No part of an average can change while it stays.
    """
    fits = list(_regressions(table))
    starts = {name for total, parts in _sums(fits) if (name := _start(table, total, parts))}
    return starts | set(_averages(fits))


def _averages(fits: Iterable[Fit]) -> Iterator[str]:
    """Each number that is the mean of some others."""
    for name, x, numbers, weights in fits:
        parts = list(compress(numbers.values(), weights > weights.max() / 2))
        if len(parts) > 1 and _agree(np.mean(parts, axis=0), x, SUM_ROUNDING * np.nanstd(x)):
            yield name


def _sums(fits: Iterable[Fit]) -> Iterator[tuple[str, list[str]]]:
    """Each number that is the plain sum of some others, and those others."""
    for name, x, numbers, weights in fits:
        parts = list(compress(numbers, np.rint(weights) == 1))
        if len(parts) > 1 and _agree(np.sum([numbers[part] for part in parts], axis=0), x):
            yield name, parts


def _agree(worked_out: Array, typed: Array, slack: float = 0.0) -> bool:
    known = ~np.isnan(worked_out + typed)
    agree = np.isclose(worked_out[known], typed[known], rtol=SUM_ROUNDING, atol=slack)
    return bool(agree.sum() >= max(ADDS_UP * known.sum(), FEWEST_SUMS))


def _regressions(table: Table) -> Iterator[Fit]:
    """Least squares of each number on the others. A part of a sum has a weight of 1, the number
    itself has -1, and the rest have 0."""
    some = spread_over(len(table.y), ARITHMETIC_ROWS)
    numbers = {
        name: x[some]
        for name, x in sorted(table.values.items())
        if isinstance(x, np.ndarray) and _distinct_values(x[some]) > SWITCH_VALUES
    }
    if not numbers or len(numbers) >= len(some):  # with so few rows, any column is a sum
        return
    names, X = list(numbers), np.column_stack(list(numbers.values()))
    X /= np.nanmax(np.abs(X))  # keeps the squares finite
    filled = np.nan_to_num(X - np.nanmean(X, axis=0))
    spread = np.maximum(filled.std(axis=0), 1e-100)
    filled /= spread
    inverse = np.linalg.inv(filled.T @ filled / len(X) + RIDGE * np.eye(len(names)))
    weights = -inverse / inverse.diagonal()[:, None] * spread[:, None] / spread
    columns = dict(zip(names, X.T, strict=True))
    for name, row in zip(names, weights, strict=True):
        yield name, columns[name], columns, row


def _start(table: Table, total: str, parts: list[str]) -> str | None:
    """The part that is nearly all of the sum and yet varies more, as in built + age = sold."""
    end, *values = (np.asarray(table.values[name]) for name in (total, *parts))
    all_known = np.count_nonzero(~np.isnan(end + sum(values)))
    unit = np.nanmax(np.abs(end))  # keeps the squares finite
    for name, x in zip(parts, values, strict=True):
        is_nearly_all = NEARLY_ALL * np.nanmedian(end) < np.nanmedian(x) <= np.nanmedian(end)
        fills_gaps = all_known < ADDS_UP * np.count_nonzero(~np.isnan(x))
        if is_nearly_all and np.nanstd(x / unit) > np.nanstd(end / unit) and not fills_gaps:
            return name
    return None


def _distinct_values(x: Array) -> int:
    return len(np.unique(x[~np.isnan(x)]))
