"""Find columns that the price follows from, such as a unit price beside an area."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array
from analysis.features.bins import evidence, ranks
from analysis.features.sample import spread_over
from analysis.reading.levels import Levels
from analysis.reading.table import Table

FEWEST_LEAK_ROWS, FEWEST_LEAK_PRICES = 20, 10  # with fewer, much follows from a column by chance
SEARCHED_ROWS = 500  # plenty to see arithmetic in
NEARLY = 0.05  # of the price's spread: room for rounding, or for a small fee
MOST_OF_THE_ROWS = 0.8  # the rest may be mistyped
FEWEST_BANDS = 5  # fewer that sort as the price does are more likely plans or grades
MOST_ADDENDS = 4  # as in goods, tax, postage and discount; longer sums can be found by chance
# Without any one term a sum must miss by so many times as much, or any small column could join it.
NEEDED = 2
BY_LUCK = 0.01  # the chance that columns of noise seem to predict the price
FOLLOWS = 0.99  # a number whose ranks correlate so well with the price's is much the same thing
# A fee is one of at most so many amounts, and there are so many times as many different prices.
MOST_FEES, PRICES_FOR_A_FEE = 5, 20
MOST_SUMS = 3  # that are looked for beyond those that the user has kept, as each search is slow
SHORTLIST = 100  # sums of each length that are tried row by row


@dataclass(frozen=True)
class Leak:
    columns: list[str]
    relation: str  # "copy", "product", "ratio" or "sum"; "model" if only a model shows it
    drop: str  # the one most likely to have been worked out from the target
    kept: bool  # because the user asked


def can_judge(y: Array) -> bool:
    return len(y) >= FEWEST_LEAK_ROWS and len(np.unique(y)) >= FEWEST_LEAK_PRICES


def find_leaks(table: Table, keep: set[str]) -> Iterator[Leak]:
    """Once a column is known to be a leak, the search goes on without it."""
    sample = _paid_rows(table)
    y, columns = sample.y, _numbers(sample)
    if not can_judge(y):
        return
    copies = [name for name, x in columns.items() if _sorts_alike(x, y)]
    if len(copies) == 1 and not _others_predict(sample, copies[0], sample.y):
        return  # a tariff: there is nothing else that the price could come from
    for name in copies:
        yield Leak([name], "copy", name, name in keep)
        del columns[name]
    for _ in range(len(keep) + MOST_SUMS):
        if not (found := _product(columns, y) or _sum(columns, y)):
            return
        names, relation = found
        # The likeliest to have been worked out from the price goes first: it has the most values.
        names.sort(key=lambda name: (name not in keep, -len(np.unique(columns[name]))))
        yield Leak(names, relation, names[0], names[0] in keep)
        del columns[names[0]]


def followers(table: Table) -> list[str]:
    """The numbers that rise and fall with the price."""
    sample = _paid_rows(table)

    def follows(x: Array) -> bool:
        known = np.isfinite(x)
        covariance = np.cov(ranks(x[known]), ranks(sample.y[known]))
        return bool(covariance[0, 1] ** 2 > FOLLOWS**2 * covariance[0, 0] * covariance[1, 1])

    return [name for name, x in _numbers(sample).items() if follows(x)]


def seems_to_come_from_the_price(table: Table, name: str) -> bool:
    """A number that is worked out from the price and other columns can be told from those columns.

    One that the price is worked out from, as in a tariff, need share nothing with the rest.
    """
    sample = _paid_rows(table)
    return _others_predict(sample, name, np.asarray(sample.values[name]))


def _paid_rows(table: Table) -> Table:
    paid = np.flatnonzero(table.y)
    return table.take(paid[spread_over(len(paid), SEARCHED_ROWS)])


def _numbers(table: Table) -> dict[str, Array]:
    dates = {column.name for column in table.columns if column.role == "date"}
    return {
        name: x
        for name, x in sorted(table.values.items())
        if not isinstance(x, Levels)
        and name not in dates
        and np.isfinite(x).sum() >= FEWEST_LEAK_ROWS
    }


def _others_predict(table: Table, name: str, values: Array) -> bool:
    """Whether any column but this one predicts these values, in the rows that have this one."""
    rows = np.flatnonzero(np.isfinite(np.asarray(table.values[name])))
    others = [x[rows] for other, x in table.values.items() if other != name]
    if len(np.unique(values[rows])) <= 1:
        return False
    # The more columns there are, the further the luckiest of them gets by chance.
    luckiest = np.sqrt(2 * np.log(max(len(others), 1) / BY_LUCK))
    return any(evidence(x, values[rows]) > luckiest for x in others)


def _spread(values: Array) -> float:
    """How far from their median most of the known values lie."""
    known = np.sort(values[np.isfinite(values)])
    if len(known) < FEWEST_LEAK_ROWS:
        return np.inf
    distances = np.sort(np.abs(known - known[len(known) // 2]))
    return float(distances[int(MOST_OF_THE_ROWS * len(known))])


def _sorts_alike(x: Array, y: Array) -> bool:
    """Whether x rises or falls with y, as a commission, a log, a rank or a price band does."""
    known = np.isfinite(x)
    x, y = x[known], ranks(y[known])
    for rising in (ranks(x), 1 - ranks(x)):
        steps = np.diff(rising[np.lexsort((rising, y))])
        in_bands = (steps >= 0).all() and np.count_nonzero(steps) + 1 >= FEWEST_BANDS
        if (in_bands and _spread(rising) > 0) or _spread(y - rising) < NEARLY * _spread(y):
            return True
    return False


def _product(columns: dict[str, Array], y: Array) -> tuple[list[str], str] | None:
    """A product or a ratio is a sum or a difference of logs."""

    def log(values: Array) -> Array:
        return np.log(np.where(values == 0, np.nan, np.abs(values)))

    signs = _signed_sum({name: log(x) for name, x in columns.items()}, log(y), 2)
    return (list(signs), "product" if sum(signs.values()) else "ratio") if signs else None


def _sum(columns: dict[str, Array], y: Array) -> tuple[list[str], str] | None:
    signs = _signed_sum(columns, y, MOST_ADDENDS)
    return (list(signs), "sum") if signs else None


def _signed_sum(columns: dict[str, Array], y: Array, most: int) -> dict[str, int]:
    """The fewest columns, each with a sign, that add up to y but for a constant; or none."""
    names = [name for name, x in columns.items() if np.isfinite(x).sum() >= FEWEST_LEAK_ROWS]
    if len(names) <= 1:
        return {}
    terms = np.array([sign * columns[name] for name in names for sign in (1, -1)])
    for chosen in _likely_sums(terms, y, most):
        if _add_up_nearly(terms[chosen], y) or _add_up_but_for_a_fee(terms[chosen], y):
            return {names[at // 2]: -1 if at % 2 else 1 for at in chosen}
    return {}


def _add_up_nearly(terms: Array, y: Array) -> bool:
    rest = y - terms.sum(axis=0)
    miss = _spread(rest)
    # Where one term alone is about as close, the others only cancel, as two months' prices do.
    shorter = (*(rest + term for term in terms), *(y - term for term in terms))
    return miss < NEARLY * _spread(y) and all(_spread(left) > NEEDED * miss for left in shorter)


def _add_up_but_for_a_fee(terms: Array, y: Array) -> bool:
    """Whether what the sum leaves is exactly one of a few amounts, as a surcharge is."""
    rest = y - terms.sum(axis=0)
    if not _is_short_list(rest, y):
        return False
    return not any(_is_short_list(rest + term, y) for term in terms)


def _is_short_list(amounts: Array, y: Array) -> bool:
    known = np.isfinite(amounts)
    if known.sum() < FEWEST_LEAK_ROWS:
        return False
    in_millionths = np.round(1e6 * amounts[known] / np.abs(y[known]).max())  # against rounding
    commonest_first = np.sort(np.unique(in_millionths, return_counts=True)[1])[::-1]
    listed = len(np.unique(y[known])) // PRICES_FOR_A_FEE
    return bool(commonest_first[: min(listed, MOST_FEES)].sum() >= MOST_OF_THE_ROWS * known.sum())


def _likely_sums(terms: Array, y: Array, most: int) -> Iterator[list[int]]:
    """A beam search by squared error: the best of all pairs, then of those with one more term.

    Terms 2k and 2k + 1 are one column with each sign, so no sum has both.
    """
    terms = np.nan_to_num(terms - np.nanmean(terms, axis=1, keepdims=True))
    sums = [[at] for at in range(len(terms))]
    for _ in range(most - 1):
        rests = y - y.mean() - terms[np.array(sums)].sum(axis=1)
        errors = rests @ (-2 * terms.T)
        errors += (rests**2).sum(axis=1, keepdims=True)
        errors += (terms**2).sum(axis=1)
        for sign in (0, 1):
            np.put_along_axis(errors, np.array(sums) ^ sign, np.inf, axis=1)
        count = min(2 * SHORTLIST, errors.size)  # a pair turns up twice
        best = np.argpartition(errors, count - 1, axis=None)[:count]
        best = best[np.isfinite(errors.flat[best])]
        places = (divmod(int(at), len(terms)) for at in best[np.argsort(errors.flat[best])])
        longer = dict.fromkeys(tuple(sorted([*sums[row], term])) for row, term in places)
        sums = [list(chosen) for chosen in longer]
        if not sums:
            return
        yield from sums
