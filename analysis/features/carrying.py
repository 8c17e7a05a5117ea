"""Which columns go together as one driver of the price.

A postcode fixes the coordinates, and a total its parts. To change one and hold the others would
describe an item that cannot exist, so the leading column carries the rest with it.
"""

import re
from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np

from analysis.core.arrays import Array, Indices
from analysis.features.bins import ranks
from analysis.features.encoding import Category, Feature, Quantity
from analysis.features.sample import Sample, spread_over
from analysis.reading.names import words_in
from analysis.reading.table import Table

Carried: TypeAlias = dict[str, list[str]]  # each driver's leading column -> those that it carries

DETERMINED = 0.8  # the share of a column's variation that a category must fix, to carry it
FEWEST_REPEATS = 10  # items that share a level with an earlier one; fewer show nothing
OWN_SAY = 0.1  # a number that explains this much of the price within levels is its own driver
SAME_THING = 0.99  # numbers whose ranks correlate so well measure one thing, as length and width do
ADDS_UP = 0.98  # the share of rows where a total must be the sum of its parts; a few are mistyped
ARITHMETIC_ROWS = 2000  # enough to see that numbers add up, or go together
WORK = 20_000_000  # rows times pairs of columns, which takes about a second
FEWEST_COMPARED, MOST_COMPARED = 500, 20_000  # items, whatever that work allows
SUM_ROUNDING = 1e-3  # of a total, which may have been rounded apart from its parts
SWITCH_VALUES = 2  # a column with no more is a switch, and switches add up by their nature
FEWEST_FOR_TWINS = 20  # items; fewer can rank alike by chance
BEYOND_CHANCE = 3  # standard errors of a correlation
RIDGE = 1e-9  # keeps the inverse finite where columns add up exactly
_LATITUDE, _LONGITUDE = r"\b(lat+|lat+itude|纬度)\b", r"\b(lon|long|lng|longt?itude|经度)\b"


def find_carried(features: list[Feature], sample: Sample, table: Table) -> Carried:
    carried: Carried = {feature.name: [] for feature in features}

    def claim(leader: str, names: Iterable[str]) -> None:
        for name in list(names):
            if name != leader and leader in carried and name in carried:
                carried[leader] += [name, *carried.pop(name)]

    categories = [
        feature for feature in features if isinstance(feature, Category) and len(feature.ranked) > 1
    ]
    pairs = max(1, len(categories) * len(features))
    rows = int(np.clip(WORK // pairs, FEWEST_COMPARED, MOST_COMPARED))
    some, place = sample[sample.items(rows)], coordinates(features) or ()
    names = sorted(
        feature.name
        for feature in features
        if isinstance(feature, Quantity) and not feature.is_date
    )
    numbers, prices = {name: some.inputs.numbers[name].values for name in names}, ranks(some.y)

    for total, parts in _totals(table):
        claim(total, parts)
    if place:
        claim(place[0], place[1:])
    for leader, twins in _twins(numbers, some.y):
        claim(leader, twins)

    finest_first = sorted(categories, key=lambda feature: (-len(feature.ranked), feature.name))
    levels_of = {
        feature.name: some.inputs.categories[feature.name].rank for feature in finest_first
    }
    for at, (leader, levels) in enumerate(levels_of.items()):
        if leader in carried and len(levels) - len(np.unique(levels)) >= FEWEST_REPEATS:
            for name in (name for name in numbers if _fixes_number(levels, numbers[name])):
                if name in place or not _has_own_say(levels, numbers[name], prices):
                    claim(leader, [name])
            coarser = list(levels_of)[at + 1 :]
            claim(leader, (name for name in coarser if _fixes_level(levels, levels_of[name])))
    return carried


def coordinates(features: list[Feature]) -> tuple[str, str] | None:
    """The columns of latitude and longitude, if the table has one of each."""
    numbers = [feature for feature in features if isinstance(feature, Quantity)]
    north, east = (
        [
            feature.name
            for feature in numbers
            if re.search(pattern, words_in(feature.name))
            and max(-feature.low, feature.high) <= degrees
        ]
        for pattern, degrees in ((_LATITUDE, 90), (_LONGITUDE, 360))
    )
    return (north[0], east[0]) if len(north) == len(east) == 1 and north != east else None


def _totals(table: Table) -> Iterator[tuple[str, list[str]]]:
    """Each number that is the plain sum of some others, and those others.

    Least squares on all the other numbers gives each part a weight of 1, and the rest 0.
    """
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
    for total, is_part in enumerate(np.rint(weights) == 1):
        sums = X[:, is_part].sum(axis=1)
        known = ~np.isnan(sums + X[:, total])
        adds_up = np.isclose(sums[known], X[known, total], rtol=SUM_ROUNDING, atol=0)
        if is_part.sum() > 1 and adds_up.sum() >= max(ADDS_UP * known.sum(), FEWEST_REPEATS):
            yield names[total], [names[at] for at in np.flatnonzero(is_part)]


def _distinct_values(x: Array) -> int:
    return len(np.unique(x[~np.isnan(x)]))


def _twins(numbers: dict[str, Array], y: Array) -> Iterator[tuple[str, list[str]]]:
    """Numbers that measure one thing. The one that follows the price most closely leads."""
    some = spread_over(len(y), ARITHMETIC_ROWS)
    names = [name for name, x in numbers.items() if np.ptp(x[some])]
    if len(names) <= 1 or len(y) < FEWEST_FOR_TWINS:
        return
    ranked = np.array([ranks(numbers[name][some]) for name in names])
    alike = np.abs(np.asarray(np.corrcoef(ranked))) > SAME_THING
    twinned = np.flatnonzero(alike.sum(axis=1) > 1)
    for at in sorted(twinned, key=lambda at: -abs(_correlation(numbers[names[at]], y))):
        yield names[at], [names[other] for other in np.flatnonzero(alike[at])]


def _correlation(x: Array, y: Array) -> float:
    x, y = ((values - values.mean()) / (np.ptp(values) or 1.0) for values in (x, y))
    return float(x @ y / (np.sqrt((x @ x) * (y @ y)) or np.inf))


def _within(levels: Indices, x: Array) -> Array:
    """Each value, less the mean of its level."""
    return np.asarray(x - (np.bincount(levels, x) / np.maximum(np.bincount(levels), 1))[levels])


def _fixes_number(levels: Indices, x: Array) -> bool:
    within = _within(levels, x)
    variance = within @ within / (len(x) - np.count_nonzero(np.bincount(levels)))
    return bool(variance < (1 - DETERMINED) * x.var())


def _has_own_say(levels: Indices, x: Array, prices: Array) -> bool:
    """A car's name nearly fixes its year, and yet the year matters among cars of one name."""
    explained = _correlation(_within(levels, ranks(x)), _within(levels, prices)) ** 2
    by_chance = BEYOND_CHANCE**2 / (len(x) - len(np.unique(levels)))
    return explained > max(OWN_SAY, by_chance)


def _fixes_level(levels: Indices, others: Indices) -> bool:
    """Whether two rows of one level differ in `others` far less often than any two rows do."""
    _, pair, alike = np.unique(
        levels.astype(np.int64) * (others.max() + 1) + others,
        return_inverse=True,
        return_counts=True,
    )
    mates = np.bincount(levels)[levels] - 1
    differ = 1 - (alike[pair] - 1)[mates > 0] / mates[mates > 0]
    by_chance = 1 - (np.bincount(others)[others] - 1)[mates > 0] / (len(others) - 1)
    return bool(differ.mean() < (1 - DETERMINED) * by_chance.mean())
