"""Find prices that are placeholders or slips: far from all others, with no column to say why."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array, Indices, Mask
from analysis.core.fitting import fit
from analysis.features.sample import spread_over
from analysis.reading.levels import FEWEST_IN_LEVEL, Levels
from analysis.reading.table import Table

MOST = 0.25  # a larger share of the rows is a kind of item, and no mistake
GAP = 3  # times the nearest other price
FEWEST_OTHERS = 10
LONG_NINES = 99_999  # a plan may well cost 999 or 9,999


@dataclass(frozen=True)
class OddPrices:
    """The rows of one file that were left out."""

    rows: list[int]
    prices: list[float]


def odd_prices(table: Table) -> Mask:
    """No column excuses a mark such as -999, and there may be any number of them."""
    odd = _are_marks(table.y)
    if (~odd).sum() < FEWEST_OTHERS or np.ptp(table.y[~odd]) == 0:
        odd[:] = False
    rest = np.flatnonzero(~odd)
    odd[rest] = _unexplained(table.take(rest) if odd.any() else table)
    return odd


def far_from_the_rest(y: Array) -> Mask:
    return _are_marks(y) | _too_high(y) | _too_low(y)


def _unexplained(table: Table) -> Mask:
    y = table.y
    far = _too_high(y) | _too_low(y)
    if not far.any() or (~far).sum() < FEWEST_OTHERS or np.ptp(y[~far]) == 0:
        return np.zeros(len(y), dtype=bool)
    middle = np.median(y)
    odd = far & ~_predicted(table, far)
    for side in (y > middle, y < middle):
        odd &= ~_set_apart(table, far & side)
    return odd


def _is_nines(value: float) -> bool:
    return bool(re.fullmatch(r"9{3,}\.(00|99)", f"{abs(value):.2f}"))


def _are_marks(y: Array) -> Mask:
    """Nines that nobody charges: the only negative prices, or a repeat far above all others."""
    negative, top = y < 0, y.max()
    marks = negative & all(map(_is_nines, np.unique(y[negative])))
    repeated = top >= LONG_NINES and _is_nines(top) and (y == top).sum() >= FEWEST_IN_LEVEL
    if repeated and top > GAP * y[y < top].max(initial=0):
        marks |= y == top
    return marks


def _beyond_a_gap(sizes: Array, usual: float) -> Mask:
    """The largest values, if a wide gap parts them from the rest."""
    top = np.unique(sizes[sizes >= np.quantile(sizes, 1 - MOST, method="lower")])
    ratios = top[1:] / np.maximum(top[:-1], usual)
    for at in np.flatnonzero(ratios > GAP / 2):
        if ratios[at] > GAP or _is_nines(top[at + 1]):
            return sizes >= top[at + 1]
    return np.zeros(len(sizes), dtype=bool)


def _too_high(y: Array) -> Mask:
    sizes = np.abs(y[y != 0])  # of either sign
    far = np.zeros(len(y), dtype=bool)
    if len(sizes):
        far[y != 0] = _beyond_a_gap(sizes, float(np.median(sizes)))
    return far


def _too_low(y: Array) -> Mask:
    """Zero, negative or tiny prices, where the others keep well clear of zero."""
    positive = y > 0
    if positive.mean() < 1 - MOST:
        return np.zeros(len(y), dtype=bool)
    far = ~positive
    far[positive] = _beyond_a_gap(1 / y[positive], 1 / float(np.median(y[positive])))
    others = np.unique(y[~far])
    lowest, middle = np.quantile(y[~far], [0.02, 0.5])
    clear = len(others) > 1 and lowest > max(middle / 12, GAP * np.median(np.diff(others)))
    return far & (clear and far.mean() <= MOST)


def _predicted(table: Table, far: Mask) -> Mask:
    """Which prices a model of the other rows' logs expects, about as well as it does those rows."""
    others = np.flatnonzero(~far & (table.y > 0))
    others = others[spread_over(len(others), 20_000)]
    expected = np.zeros(len(far), dtype=bool)
    if len(others) < FEWEST_OTHERS:
        return expected
    suspects = np.flatnonzero(far & (table.y > 0))
    rows = table.take(np.append(others, suspects))
    logs, known = np.log(rows.y), len(others)
    columns = [x for x in _regressors(rows, logs[:known]) if x[:known].std() > 0]
    columns.sort(key=lambda x: -abs(np.cov(x[:known], logs[:known])[0, 1]) / x[:known].std())
    X = np.column_stack([np.zeros(len(logs)), *columns[: min(30, known // 5)]])
    miss = np.abs(logs - fit(X[:known], logs[:known]).predict(X))
    # No long tail makes a price of 9999999 likely, so only a close prediction excuses one.
    nines = np.array([_is_nines(price) for price in rows.y[known:]], dtype=bool)
    usual = np.quantile(miss[:known], 0.999)
    bar = np.where(nines, np.quantile(miss[:known], 0.95), max(np.log(5), 1.5 * usual))
    expected[suspects] = miss[known:] <= bar
    return expected


def _regressors(rows: Table, logs: Array) -> Iterator[Array]:
    """Each number, as a log if it can be; and for each level, the mean of the known logs."""
    for x in rows.values.values():
        if isinstance(x, Levels):
            codes, size = x.codes[: len(logs)], len(x.labels)
            counts = np.bincount(codes, minlength=size)
            means = np.bincount(codes, logs - logs.mean(), size) / (counts + 1)
            yield (means * (counts > 1))[x.codes]
        elif np.isfinite(x).any():
            x = np.where(np.isnan(x), np.nanmedian(x), x)
            yield np.log(x) if x.min() > 0 else x


def _set_apart(table: Table, far: Mask) -> Mask:
    """The far rows, if most lie in levels or ranges of one column where they are the rule."""
    rate = far.mean()
    for bins in _bins(table) if far.sum() > 1 else ():
        rows, hits = np.bincount(bins), np.bincount(bins, far)
        share = hits / np.maximum(rows, 1)
        # The log likelihood ratio of a count so far above what chance would give.
        surprise = hits * np.log(np.maximum(share / rate, 1)) - hits + rate * rows
        telling = ((share >= 0.8) & (hits > 1)) | ((share > 2 * rate) & (surprise > 12))
        if hits[telling].sum() > far.sum() / 2:
            return far & telling[bins] if (share[telling] >= 0.8).all() else far
    return np.zeros(len(far), dtype=bool)


def _bins(table: Table) -> Iterator[Indices]:
    for x in table.values.values():
        if isinstance(x, Levels):
            yield x.codes
        elif np.isfinite(x).any():
            edges = np.nanquantile(x, [0.01, 0.03, *np.arange(1, 10) / 10, 0.97, 0.99])
            # A value that is an edge, as a common one is, has a bin to itself.
            yield np.searchsorted(edges, x, "left") + np.searchsorted(edges, x, "right")
