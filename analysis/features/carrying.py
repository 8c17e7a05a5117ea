"""Which columns go together as one driver of the price.

A postcode fixes the coordinates, and a total its parts. To change one and hold the others would
describe an item that cannot exist, so the leading column carries the rest with it.
"""

import re
from collections.abc import Iterable, Mapping
from typing import TypeAlias

import numpy as np

from analysis.core.arrays import Array, Indices
from analysis.features.encoding import Category, Feature, Quantity
from analysis.features.sample import Sample
from analysis.features.terms import Factor, input_key
from analysis.reading.names import words_in
from analysis.reading.table import Table

Carried: TypeAlias = dict[str, list[str]]  # each driver's leading column -> those that it carries

DETERMINED = 0.8  # the share of a column's variation that a category must fix, to carry it
FEWEST_REPEATS = 10  # items that share a level with an earlier one; fewer show nothing
WORK = 20_000_000  # rows times pairs of columns, which takes about a second
_LATITUDE, _LONGITUDE = r"\b(lat+|lat+itude|纬度)\b", r"\b(lon|long|lng|longt?itude|经度)\b"


def find_carried(
    features: list[Feature], sample: Sample, table: Table, redundant: Mapping[Factor, list[str]]
) -> Carried:
    carried: Carried = {feature.name: [] for feature in features}

    def claim(leader: str, names: Iterable[str]) -> None:
        for name in list(names):
            if name != leader and leader in carried and name in carried:
                carried[leader] += [name, *carried.pop(name)]

    for total, parts in _totals(table, redundant):
        claim(total, parts)
    if place := coordinates(features):
        claim(place[0], place[1:])

    categories = [one for one in features if isinstance(one, Category) and len(one.ranked) > 1]
    rows = int(np.clip(WORK // max(1, len(categories) * len(features)), 500, 20_000))
    inputs = sample[sample.items(rows)].inputs
    numbers = sorted(one.name for one in features if isinstance(one, Quantity) and not one.is_date)
    finest_first = sorted(categories, key=lambda one: (-len(one.ranked), one.name))
    ranks = {one.name: inputs[input_key(one.name, "rank")] for one in finest_first}
    for at, (leader, levels) in enumerate(ranks.items()):
        if leader in carried and len(levels) - len(np.unique(levels)) >= FEWEST_REPEATS:
            coarser = list(ranks)[at + 1 :]
            claim(leader, (name for name in numbers if _fixes_number(levels, inputs[name])))
            claim(leader, (name for name in coarser if _fixes_level(levels, ranks[name])))
    return carried


def coordinates(features: list[Feature]) -> tuple[str, str] | None:
    """The columns of latitude and longitude, if the table has one of each."""
    numbers = [one for one in features if isinstance(one, Quantity)]
    north, east = (
        [
            one.name
            for one in numbers
            if re.search(pattern, words_in(one.name)) and max(-one.low, one.high) <= degrees
        ]
        for pattern, degrees in ((_LATITUDE, 90), (_LONGITUDE, 360))
    )
    return (north[0], east[0]) if len(north) == len(east) == 1 and north != east else None


def _totals(table: Table, redundant: Mapping[Factor, list[str]]) -> list[tuple[str, list[str]]]:
    """Among numbers that explain each other exactly, each that is the plain sum of the others."""
    found = []
    for factor, sources in redundant.items():
        columns = {name: table.values.get(name) for name in (factor.column, *sources)}
        numbers = {name: x for name, x in columns.items() if isinstance(x, np.ndarray)}
        if factor.shape == "linear" and len(numbers) == len(columns) > 2:
            means = {name: np.nanmean(x) for name, x in numbers.items()}
            total = max(means, key=means.__getitem__)
            if np.isclose(2 * means[total], sum(means.values()), rtol=0.01):
                found.append((total, sorted(numbers)))
    return found


def _fixes_number(levels: Indices, x: Array) -> bool:
    rows = np.bincount(levels)
    within = x - (np.bincount(levels, x) / np.maximum(rows, 1))[levels]
    variance = within @ within / (len(x) - np.count_nonzero(rows))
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
