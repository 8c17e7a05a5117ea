"""Find slips: a few far prices, on rows that suggest quite another price.

A rough model of the ordinary rows suggests a price for each far one. Long tails are allowed for by
peaks over a threshold: the largest ordinary logs are given an exponential tail, as those of Pareto
prices have. A slip lies where such a tail would hardly ever reach, in its price or in its miss.
"""

import numpy as np

from analysis.core.arrays import Array, Indices, Mask
from analysis.core.fitting import fit
from analysis.features.placeholders import FEW, GAP_ABOVE, SCREENED_ROWS, FarPrices
from analysis.features.sample import spread_over
from analysis.limits import FEWEST_ROWS
from analysis.reading.cells import is_common
from analysis.reading.columns import Values
from analysis.reading.levels import Levels
from analysis.reading.table import Table

SLIP = 3  # times what its row suggests. A slipped digit makes ten, and a bargain seldom three
BY_CHANCE = 0.005  # that a table's real prices reach as far as a slip must
ABSURD = 100  # times all the other prices. No wild cell beside it makes such a price real


def slips(table: Table, prices: FarPrices, kept: Mask) -> Mask:
    """`kept` is the rows that are no placeholders."""
    y, lone = table.y, prices.far & ~prices.repeated
    found, median = np.zeros(len(y), dtype=bool), np.median(y[prices.ordinary])
    # A short table allows fewer: five odd prices in sixty are no accident.
    most = min(FEW, int(np.cbrt(len(y))))
    for direction, side in ((1, y > median), (-1, _are_well_below(y, prices))):
        suspects = np.flatnonzero(lone & side)
        if 0 < len(np.unique(y[suspects])) <= most:
            unexplained = ~_have_a_new_level(table, suspects, prices.ordinary)
            found[suspects] = unexplained & _miss_too_far(table, suspects, prices, direction)
    return found | (lone & _are_absurd(table, kept, most))


def _are_well_below(y: Array, prices: FarPrices) -> Mask:
    """Where the lowest prices thin out towards zero, one more below them is no surprise."""
    lowest = np.unique(y[prices.ordinary])[:FEW]
    return np.asarray(prices.clear_of_zero & (lowest[0] - y > GAP_ABOVE * np.ptp(lowest)))


def _are_absurd(table: Table, kept: Mask, most: int) -> Mask:
    """The few prices that dwarf all the others, unless their rows are a kind of their own."""
    dearest = np.unique(table.y[kept & (table.y > 0)])[-most - 1 :]
    above_a_gulf = dearest[1:][dearest[1:] >= ABSURD * dearest[:-1]]
    absurd: Mask = kept & (table.y >= above_a_gulf.min(initial=np.inf))
    if absurd.sum() > 1:
        for column in table.values.values():
            if isinstance(column, Levels):
                level = column.codes[absurd.argmax()]
                if np.array_equal(column.codes == level, absurd):
                    return np.zeros_like(absurd)
    return absurd


def _have_a_new_level(table: Table, suspects: Indices, ordinary: Mask) -> Mask:
    """As the only row of a dear plan has. It counts only in a column where new levels are rare."""
    found = np.zeros(len(suspects), dtype=bool)
    for column in table.values.values():
        if isinstance(column, Levels):
            counts = column[np.flatnonzero(ordinary)].counts
            if not is_common((counts == 1).sum(), ordinary.sum()):
                found |= counts[column.codes[suspects]] == 0
    return found


def _miss_too_far(table: Table, suspects: Indices, prices: FarPrices, direction: int) -> Mask:
    """`direction` is 1 for prices that are too high, and -1 for those too low."""
    ordinary = np.flatnonzero(prices.ordinary & (table.y > 0))
    taught = ordinary[spread_over(len(ordinary), SCREENED_ROWS)]
    if len(taught) < FEWEST_ROWS:
        return np.zeros(len(suspects), dtype=bool)
    rows, known = table.take(np.append(taught, suspects)), len(taught)
    logs = np.log(np.maximum(rows.y, np.finfo(float).tiny))  # no row suggests zero or less
    misses = direction * (logs - _suggested(rows, logs[:known]))
    stands_out = _past_the_tail(misses, known, len(ordinary))
    stands_out |= _past_the_tail(direction * logs, known, len(ordinary))
    return np.asarray(stands_out & (misses[known:] > np.log(SLIP)))


def _past_the_tail(values: Array, known: int, rows: int) -> Mask:
    """Which of the values after the `known` ones are. Each that is not lengthens the tail."""
    believed, doubtful = values[:known], values[known:]
    for value in np.sort(doubtful):
        if value > _end_of_the_tail(believed, rows):
            return np.asarray(doubtful >= value)
        believed = np.append(believed, value)
    return np.zeros(len(doubtful), dtype=bool)


def _end_of_the_tail(values: Array, rows: int) -> float:
    """The value that any of so many rows passes only BY_CHANCE, going by a sample of theirs."""
    peaks = int(2 * np.sqrt(len(values)))  # a usual choice, between bias and noise
    threshold, *largest = np.sort(values)[-peaks - 1 :]
    total_excess = np.sum(largest - threshold)
    # A new peak passes the threshold by t with the chance (1 + t / total_excess) ** -peaks.
    chance_for_each = BY_CHANCE / (peaks * rows / len(values))
    return float(threshold + total_excess * (chance_for_each ** (-1 / peaks) - 1))


def _suggested(table: Table, logs: Array) -> Array:
    """The log of each row's price, by a straight fit to the `logs` of the first rows."""
    known = len(logs)
    columns = [_as_numbers(column, logs) for column in table.values.values()]
    columns = [x for x in columns if x[:known].std() > 0]
    columns.sort(key=lambda x: -abs(np.cov(x[:known] / x[:known].std(), logs)[0, 1]))
    leading = columns[: int(np.sqrt(known))]  # more would fit noise
    X = np.column_stack([np.zeros(len(table.y)), *leading])
    return fit(X[:known], logs).predict(X)


def _as_numbers(column: Values, logs: Array) -> Array:
    """A number as its log, or nearly; a level as its mean in `logs`, of the first rows."""
    if isinstance(column, Levels):
        codes, size = column.codes[: len(logs)], len(column.labels)
        counts = np.bincount(codes, minlength=size)
        means = np.bincount(codes, logs - logs.mean(), size) / (counts + 1)
        return np.where(counts > 1, means, 0.0)[column.codes]
    blank = np.isnan(column)
    filled = np.where(blank, 0.0 if blank.all() else np.nanmedian(column), column)
    return np.log(filled) if filled.min() > 0 else np.arcsinh(filled)
