"""Find the prices that lie far from all the others, and the placeholders among them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array, Indices, Mask
from analysis.features.bins import bins, mean_of_the_others
from analysis.features.sample import spread_over
from analysis.limits import FEWEST_ROWS
from analysis.reading.levels import FEWEST_IN_LEVEL
from analysis.reading.table import Table

GAP_ABOVE = 2  # times the nearest ordinary price, for a price to be far
GAP_BELOW = 3  # more, since real sales tail off thinly into gifts and forced sales
STEPS = 3  # and this many usual steps from it, since 0, 1 and 3 are neighbours among whole amounts
CHEAP = 0.02  # the quantile that stands for the lowest price, which a stray one cannot move
NEAR_ZERO = 0.1  # of the median. Where ordinary prices go lower, zero is a price like any other
FEW = 5  # more different prices than this are a kind of price, such as claims or refunds
ACCOUNTED_FOR = 1 / 3  # a column that tells this share of which rows have a price is its reason
SCREENED_ROWS = 20_000  # plenty to see what the ordinary rows are like


@dataclass(frozen=True)
class FarPrices:
    """Each array has an entry for each row."""

    ordinary: Mask
    far: Mask  # not ordinary, and not a zero that ordinary prices come near
    repeated: Mask  # enough rows have this very price for it to be a placeholder
    run: Indices  # the stretch of prices that it is in. Wide gaps part one from the next
    step: float  # the usual distance from one price to the next
    clear_of_zero: bool  # the ordinary prices are

    @classmethod
    def of(cls, y: Array) -> FarPrices | None:
        """None if no price is far, or too few are ordinary to judge by."""
        prices, price_of_row, counts = np.unique(y, return_inverse=True, return_counts=True)
        if len(prices) == 1:
            return None
        step = float(np.quantile(np.diff(prices), 0.5, method="lower"))
        runs = _runs(prices, step)
        ordinary = _ordinary(runs)[price_of_row]
        if ordinary.all() or ordinary.sum() < FEWEST_ROWS:
            return None
        cheap, median = np.quantile(y[ordinary], [CHEAP, 0.5])
        clear_of_zero = bool(cheap > max(NEAR_ZERO * median, STEPS * step))
        far = ~ordinary & ((y != 0) | clear_of_zero)
        repeated = counts[price_of_row] >= FEWEST_IN_LEVEL
        return cls(ordinary, far, repeated, runs[price_of_row], step, clear_of_zero)


def placeholders(table: Table, prices: FarPrices) -> Mask:
    """The rows that share one far price, such as 1 or 9999999, with no column to say why."""
    found = np.zeros(len(table.y), dtype=bool)
    suspects = prices.far & prices.repeated
    for run in np.unique(prices.run[suspects]):
        marked = suspects & (prices.run == run)
        # Repeated prices within a step of each other, such as 0 and 1 among houses, count as one
        # placeholder. Several that lie further apart are real prices.
        is_one_mark = np.ptp(table.y[marked]) < prices.step
        if is_one_mark and not _is_accounted_for(table, marked, prices.ordinary):
            found |= marked
    return found


def accounts(table: Table, marked: Mask) -> Iterator[Array]:
    """Each row's chance of being marked, by each column that tells which are, as a plan does."""
    ranges = int(np.sqrt(len(marked)))
    for column in table.values.values():
        chances = mean_of_the_others(bins(column, ranges), 1.0 * marked)
        if np.var(marked - chances) < (1 - ACCOUNTED_FOR) * marked.var():
            yield chances


def _is_accounted_for(table: Table, marked: Mask, others: Mask) -> bool:
    sides = np.flatnonzero(marked), np.flatnonzero(others)
    rows = np.concatenate([side[spread_over(len(side), SCREENED_ROWS)] for side in sides])
    return next(accounts(table.take(rows), marked[rows]), None) is not None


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
