"""Quick looks at how a column goes with the price, with no model to train."""

from collections.abc import Callable, Iterable

import numpy as np

from analysis.core.arrays import Array, Indices
from analysis.reading.columns import Values
from analysis.reading.levels import Levels


def strongest(names: Iterable[str], strength: Callable[[str], float], most: int) -> list[str]:
    """Up to so many columns. They come back by name, so that the table's order cannot matter."""
    by_name = sorted(names)
    if len(by_name) <= most:
        return by_name
    return sorted(sorted(by_name, key=strength, reverse=True)[:most])


def ranks(values: Array) -> Array:
    """Each value's place among them all, from 0 to 1. Equal values share the middle of theirs."""
    _, distinct, counts = np.unique(values, return_inverse=True, return_counts=True)
    places: Array = (np.cumsum(counts) - counts / 2)[distinct] / len(values)
    return places


def bins(column: Values, count: int) -> Indices:
    """Each row's level, or which of `count` ranges its number is in. Blanks go together."""
    if isinstance(column, Levels):
        return column.codes
    return np.where(np.isnan(column), count, ranks(column) * count).astype(np.intp)


def mean_of_the_others(groups: Indices, values: Array) -> Array:
    """For each row, the mean of the other rows in its group; or of all rows, if it is alone."""
    others = np.bincount(groups)[groups] - 1
    totals = np.bincount(groups, values)[groups] - values
    return np.where(others > 0, totals / np.maximum(others, 1), values.mean())


def evidence(column: Values, y: Array) -> float:
    """How far the price differs between a column's bins, in standard deviations of chance.

    This is the Kruskal-Wallis statistic, made normal by the Wilson-Hilferty cube root.
    """
    groups, centred = bins(column, round(len(y) ** (1 / 3))), ranks(y) - 0.5
    rows = np.bincount(groups)
    freedom = np.count_nonzero(rows) - 1
    if not freedom:
        return 0.0
    statistic = (np.bincount(groups, centred) ** 2 / np.maximum(rows, 1)).sum() / centred.var()
    variance = 2 / (9 * freedom)
    return float((np.cbrt(statistic / freedom) - 1 + variance) / np.sqrt(variance))
