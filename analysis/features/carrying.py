"""Which columns go together as one driver of the price.

A place fixes its coordinates, a total its parts, and a twin its twin. They say one thing twice, so
the leading column carries the rest with it. Any other column speaks for itself: a car's name fixes
its gearbox too, but the gearbox has a worth across many names.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np

from analysis.core.arrays import Array, Indices
from analysis.features.bins import ranks
from analysis.features.encoding import Category, Feature, Quantity
from analysis.features.sample import Sample, spread_over
from analysis.features.sums import totals
from analysis.reading.names import words_in
from analysis.reading.table import Table

type Carried = dict[str, list[str]]  # each driver's leading column -> those that it carries

DETERMINED = 0.8  # the share of a column's variation that a place or a twin must fix
FEWEST_REPEATS = 10  # items that share a level with an earlier one; fewer show nothing
SAME_THING = 0.99  # numbers whose ranks correlate so well measure one thing, as length and width do
WORK = 20_000_000  # rows times pairs of columns, which takes about a second
FEWEST_COMPARED, MOST_COMPARED = 500, 20_000  # items, whatever that work allows
TWIN_ROWS = 2000  # enough to see that numbers go together
FEWEST_FOR_TWINS = 20  # items; fewer can rank alike by chance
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
    rows = int(np.clip(WORK // max(1, len(categories) ** 2), FEWEST_COMPARED, MOST_COMPARED))
    some = sample[sample.items(rows)]
    numbers = {
        feature.name: some.inputs.numbers[feature.name].values
        for feature in sorted(features, key=lambda feature: feature.name)
        if isinstance(feature, Quantity) and not feature.is_date
    }
    for total, parts in totals(table):
        claim(total, parts)
    if place := coordinates(features):
        claim(place[0], place[1:])
    for leader, twins in _twins(numbers, some.y):
        claim(leader, twins)

    categories.sort(key=lambda feature: (feature.is_coded, -len(feature.ranked), feature.name))
    every = {feature.name: some.inputs.categories[feature.name].rank for feature in categories}
    levels_of = {name: levels for name, levels in every.items() if _repeats(levels)}
    for (leader, levels), (name, others) in combinations(levels_of.items(), 2):
        if _fixes_level(levels, others) and _fixes_level(others, levels):
            claim(leader, [name])
    if place and place[0] in numbers:
        for leader in sorted(levels_of, key=lambda name: -len(np.unique(levels_of[name]))):
            if _fixes_number(levels_of[leader], numbers[place[0]]):
                claim(leader, place[:1])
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


def _twins(numbers: dict[str, Array], y: Array) -> Iterator[tuple[str, list[str]]]:
    """Numbers that measure one thing. The one that follows the price most closely leads."""
    some = spread_over(len(y), TWIN_ROWS)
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


def _repeats(levels: Indices) -> bool:
    return len(levels) - len(np.unique(levels)) >= FEWEST_REPEATS


def within_levels(levels: Indices, x: Array | Indices) -> Array:
    """Each value, less the mean of its own level."""
    return np.asarray(x - (np.bincount(levels, x) / np.maximum(np.bincount(levels), 1))[levels])


def _fixes_number(levels: Indices, x: Array) -> bool:
    within = within_levels(levels, x)
    variance = within @ within / (len(x) - np.count_nonzero(np.bincount(levels)))
    return bool(variance < (1 - DETERMINED) * x.var())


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
