"""Find placeholders and slips: prices far from all others, with no column to say why."""

from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array, Indices, Mask
from analysis.core.fitting import fit
from analysis.features.bins import bins, mean_of_the_others
from analysis.features.sample import spread_over
from analysis.limits import FEWEST_ROWS
from analysis.reading.cells import is_common
from analysis.reading.columns import Values
from analysis.reading.levels import FEWEST_IN_LEVEL, Levels
from analysis.reading.table import Table

GAP_ABOVE = 2  # times the nearest ordinary price, for a price to be far
GAP_BELOW = 3  # more, since real sales tail off thinly into gifts and forced sales
STEPS = 3  # and this many usual steps from it, since 0, 1 and 3 are neighbours among whole amounts
CHEAP = 0.02  # the quantile that stands for the lowest price, which a stray one cannot move
NEAR_ZERO = 0.1  # of the median. Where ordinary prices go lower, zero is a price like any other
FEW = 5  # more different prices than this are a kind of price, such as claims or refunds
# A short table allows fewer slips, one in so many rows: five odd prices in sixty are no accident.
FEW_IN_A_SHORT_TABLE, ROWS_FOR_A_SLIP = 3, 40
SLIP = 3  # times what its row suggests. A slipped digit makes ten, and a bargain seldom three
ACCOUNTED_FOR = 1 / 3  # a column that tells this share of which rows have a price is its reason
MOST_ROWS, MOST_COLUMNS = 20_000, 30  # plenty for a rough model
ROWS_FOR_A_COLUMN = 5  # of that model; with fewer, it would fit noise
RARE_MISS = 0.999  # the quantile of that model's misses that stands for the largest ordinary one
WELL_BEYOND = 2  # times the most that ordinary prices do. A long tail does not reach so far
CLEARANCE = 0.5  # of the median, that the lowest price would need if nearly every row were free
LOWEST_PART = 10  # one price in so many shows how the lowest prices thin out
OUT_OF_RANGE = 0.5  # in widths of the range; a row with a number further out is unlike the rest


@dataclass(frozen=True)
class OddPrices:
    """The rows of one file that were left out."""

    rows: list[int]
    prices: list[float]


def odd_prices(table: Table) -> Mask:
    y = table.y
    prices, which, counts = np.unique(y, return_inverse=True, return_counts=True)
    odd = np.zeros(len(y), dtype=bool)
    if len(prices) == 1:
        return odd
    step = float(np.quantile(np.diff(prices), 0.5, method="lower"))
    runs = _runs(prices, step)
    ordinary = _ordinary(runs)[which]
    if ordinary.all() or ordinary.sum() < FEWEST_ROWS:
        return odd
    cheap, median = np.quantile(y[ordinary], [CHEAP, 0.5])
    # Zero is a mistake only where ordinary prices keep clear of it: further, if many rows are free.
    clearance = max(NEAR_ZERO, CLEARANCE * np.mean(y == 0)) * median
    clear_of_zero = cheap > max(clearance, STEPS * step)
    far = ~ordinary & ((y != 0) | clear_of_zero)

    repeated = counts >= FEWEST_IN_LEVEL
    for run in np.unique(runs[which[far]]):
        marks = prices[(runs == run) & repeated]
        # Repeated prices within a step of each other, such as 0 and 1 among houses, count as one
        # placeholder. Several that lie further apart are real prices.
        if len(marks) and np.ptp(marks) < step:
            marked = far & np.isin(y, marks)
            if marked.any() and not _accounted_for(table, marked, ordinary):
                odd |= marked

    # Where the lowest prices thin out towards zero, one more below them is no surprise.
    lowest = np.clip(len(y) // LOWEST_PART, FEW, FEWEST_ROWS)
    past_the_tail = np.abs(y - cheap) > WELL_BEYOND * np.ptp(np.unique(y[ordinary])[:lowest])
    few = np.clip(len(y) // ROWS_FOR_A_SLIP, FEW_IN_A_SHORT_TABLE, FEW)
    for side in (y > median, (y < median) & clear_of_zero):
        lone = far & side & ~repeated[which]
        if 0 < len(np.unique(y[lone])) <= few:
            odd[lone] = _are_slips(table, lone, ordinary) & past_the_tail[lone]
    return odd


def _runs(prices: Array, step: float) -> Indices:
    """Number the stretches of the sorted prices that wide gaps part from each other."""
    nearer_zero = np.minimum(np.abs(prices[:-1]), np.abs(prices[1:]))
    gap = np.where(prices[1:] > np.median(prices), GAP_ABOVE, GAP_BELOW)
    wide = np.diff(prices) > np.maximum((gap - 1) * nearer_zero, STEPS * step)
    return np.append(0, np.cumsum(wide))


def _ordinary(runs: Indices) -> Mask:
    """The prices from the first run that has many different ones to the last."""
    sizes = np.bincount(runs)
    full = np.flatnonzero((sizes > FEW) | (sizes == sizes.max()))
    within: Mask = (runs >= full[0]) & (runs <= full[-1])
    return within


def _accounted_for(table: Table, marked: Mask, ordinary: Mask) -> bool:
    """Whether one column tells the marked rows from the ordinary ones, as a free plan does."""
    sides = np.flatnonzero(marked), np.flatnonzero(ordinary)
    rows = np.concatenate([side[spread_over(len(side), MOST_ROWS)] for side in sides])
    table, has_it = table.take(rows), marked[rows].astype(float)
    ranges = int(np.sqrt(len(has_it)))
    guesses = (mean_of_the_others(bins(x, ranges), has_it) for x in table.values.values())
    return any(np.var(has_it - guess) < (1 - ACCOUNTED_FOR) * has_it.var() for guess in guesses)


def _are_slips(table: Table, lone: Mask, ordinary: Mask) -> Mask:
    """Which lone prices are on rows like the ordinary ones, and yet far from what those suggest."""
    others = np.flatnonzero(ordinary & (table.y > 0))
    others = others[spread_over(len(others), MOST_ROWS)]
    known = len(others)
    if known < FEWEST_ROWS:
        return np.zeros(lone.sum(), dtype=bool)
    rows = table.take(np.append(others, np.flatnonzero(lone)))
    logs = np.log(np.maximum(rows.y, np.finfo(float).tiny))  # no row suggests zero or less
    columns = [_as_numbers(x, logs[:known]) for x in rows.values.values()]
    columns = [x for x in columns if x[:known].std() > 0]
    columns.sort(key=lambda x: -abs(np.corrcoef(x[:known], logs[:known])[0, 1]))
    most = min(MOST_COLUMNS, known // ROWS_FOR_A_COLUMN)
    X = np.column_stack([np.zeros(len(logs)), *columns[:most]])
    misses = np.abs(logs - fit(X[:known], logs[:known]).predict(X))
    usual = np.quantile(misses[:known], RARE_MISS)
    slips: Mask = misses[known:] > max(np.log(SLIP), WELL_BEYOND * usual)
    for column in rows.values.values():
        slips &= ~_unlike_the_first(known, column)
    return slips


def _as_numbers(column: Values, logs: Array) -> Array:
    """A number as its log, if it can be; a level as its mean in `logs`, of the first rows."""
    if isinstance(column, Levels):
        codes, size = column.codes[: len(logs)], len(column.labels)
        counts = np.bincount(codes, minlength=size)
        means = np.bincount(codes, logs - logs.mean(), size) / (counts + 1)
        return np.where(counts > 1, means, 0.0)[column.codes]
    blank = np.isnan(column)
    filled = np.where(blank, 0.0 if blank.all() else np.nanmedian(column), column)
    return np.log(filled) if filled.min() > 0 else filled


def _unlike_the_first(known: int, column: Values) -> Mask:
    """Which later rows have a new level where those are rare, or a number well out of range."""
    if isinstance(column, Levels):
        counts = np.bincount(column.codes[:known], minlength=len(column.labels))
        new: Mask = counts[column.codes[known:]] == 0
        return new & (not is_common((counts == 1).sum(), known))
    low, high = np.fmin.reduce(column[:known]), np.fmax.reduce(column[:known])
    margin = OUT_OF_RANGE * (high - low)
    outside: Mask = (column[known:] < low - margin) | (column[known:] > high + margin)
    return outside
