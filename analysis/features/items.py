"""Tell which rows are one item, by a key that follows from each row's own cells."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from analysis.core.arrays import Array, Indices
from analysis.reading.cells import Cells
from analysis.reading.levels import Levels, level_key
from analysis.reading.table import Table

Keys: TypeAlias = NDArray[np.uint64]

FEWEST_ITEMS = 20  # with fewer, rows that are alike are a price list's entries, and all must train
MOST_LISTINGS = 25  # on average; likewise with more
PRICE_RANGE = 1000  # rows on each side of the median price


def mix(keys: Keys) -> Keys:
    """Scramble 64 bits, so that keys that were close end up unrelated."""
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        keys = (keys ^ (keys >> np.uint64(31))) * np.uint64(multiplier)
    return keys ^ (keys >> np.uint64(31))


def _hash_texts(texts: Iterable[str]) -> Keys:
    digests = (hashlib.blake2b(level_key(text).encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), dtype="<u8")


@lru_cache(maxsize=8)  # a column's levels are hashed for the split, and again for each side
def _hash_labels(labels: tuple[str, ...]) -> Keys:
    return _hash_texts(labels)


def _column_keys(name: str, values: Array | Levels) -> Keys:
    salt = _hash_texts([name])
    if isinstance(values, Levels):
        return mix(_hash_labels(tuple(values.labels)) ^ salt)[values.codes]
    # Rounded, so that a spreadsheet's last digit does not make it another row.
    fraction, exponent = np.frexp(np.where(np.isnan(values), np.inf, values))
    rounded = np.ldexp(np.round(fraction * 2**36), exponent) + 0.0
    return mix(rounded.view(np.uint64) ^ salt)


def row_keys(table: Table, names: Iterable[str]) -> Keys:
    """A sum over the columns, so their order does not matter."""
    keys = np.zeros(len(table.y), dtype=np.uint64)
    for name in names:
        keys += _column_keys(name, table.values[name])
    return keys


def keys_of_numbers(values: Array) -> Keys:
    return _column_keys("", values)


def priced_keys(table: Table, keys: Keys) -> Keys:
    return keys + keys_of_numbers(table.y)


def _distinct(keys: Keys) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(keys))))


def occurrence(keys: Keys) -> Indices:
    """For each row, how many earlier rows have its key."""
    order = np.argsort(keys, kind="stable")
    counts = np.empty(len(keys), dtype=np.intp)
    counts[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return counts


@dataclass(frozen=True)
class Items:
    keys: Keys
    column: str | None = None  # that names the items, if one does

    @property
    def count(self) -> int:
        return _distinct(self.keys)

    @classmethod
    def of(cls, table: Table, group: str | None, ordered: bool) -> "Items":
        """An ordered table may be a time series, so there only plain repeats are one item."""
        features = row_keys(table, table.values)
        if group:
            return cls(_named_keys(table, group, features), group)
        if ordered:
            relisted = _distinct(features) < 0.9 * len(features) < _grid(table, table.values) / 50
            if relisted and _are_items(table, features, table.values):
                return cls(features)
            return cls(np.arange(len(features), dtype=np.uint64))
        ids = [one.name for one in table.columns if one.is_id]
        named = {name: _named_keys(table, name, features) for name in ids if _repeats(table, name)}
        finest_first = sorted(named, key=lambda name: -_distinct(named[name]))  # house, then agent
        for name in finest_first:
            if _often_repeat(named[name]) and _are_items(table, named[name], ()):
                return cls(named[name], name)
        keys = _feature_keys(table, features)
        if keys is None:
            return cls(_single_row_keys(table, ids, features))
        for name in finest_first:
            if not _often_repeat(named[name]):
                return cls(_joined(keys, named[name]), name)
        return cls(keys)


def _single_row_keys(table: Table, ids: list[str], features: Keys) -> Keys:
    """For rows that are alike and yet not one item. An id is best: it outlasts a new price."""
    for name in ids:
        if not _often_repeat(keys := _named_keys(table, name, features)):
            return keys
    keys = priced_keys(table, features)
    return keys + mix(occurrence(keys).astype(np.uint64))


def _often_repeat(keys: Keys) -> bool:
    return _distinct(keys) <= 0.9 * len(keys)


def _joined(keys: Keys, ids: Keys) -> Keys:
    """Rows that share an id take one key, and so do their like. All other rows keep their own."""
    groups = [np.unique(shared, return_inverse=True)[1] for shared in (ids, keys)]
    while True:
        before = keys
        for group in groups:
            lowest = np.full(len(keys), keys.max())
            np.minimum.at(lowest, group, keys)
            keys = lowest[group]
        if np.array_equal(keys, before):
            return keys


def _feature_keys(table: Table, features: Keys) -> Keys | None:
    """Keys from the columns that stay the same when an item is listed again, if they tell items."""
    dates = [one.name for one in table.columns if one.role == "date" and one.name in table.values]
    undated = [name for name in table.values if name not in dates]
    undated_keys = features - row_keys(table, dates)
    for changing in _changing_columns(table, undated):
        keys = undated_keys - row_keys(table, [changing])
        rest = [name for name in undated if name != changing]
        relisted = _priced_alike(keys, table.y) and _is_sparse(table, keys, rest)
        if relisted and _are_items(table, keys, rest):
            return keys
    if dates and _are_items(table, undated_keys, undated):
        return undated_keys
    return features if _are_items(table, features, table.values) else None


def _changing_columns(table: Table, names: list[str]) -> list[str]:
    """Columns, such as days listed, without which most rows of one price range would be repeats."""
    middle = len(table.y) // 2
    first, last = max(0, middle - PRICE_RANGE), min(middle + PRICE_RANGE, len(table.y) - 1)
    band = table.take(np.argpartition(table.y, [first, last])[first : last + 1])
    own = {name: row_keys(band, [name]) for name in names}
    keys = row_keys(band, own)
    return [name for name in own if _distinct(keys - own[name]) <= 0.6 * _distinct(keys)]


def _priced_alike(keys: Keys, y: Array) -> bool:
    """Whether rows with one key differ in price by under a tenth of what all rows do."""
    _, item, rows = np.unique(keys, return_inverse=True, return_counts=True)
    within = ((y - (np.bincount(item, y) / rows)[item]) ** 2).sum() / max(1, len(y) - len(rows))
    return bool(within < 0.1**2 * y.var())


def _cells(table: Table, name: str) -> Cells:
    return Cells.of(table.sheet.cells[name].take(table.rows - 1))


def _repeats(table: Table, name: str) -> bool:
    cells = _cells(table, name)
    return bool((cells.counts[~cells.missing] > 1).any())


def _named_keys(table: Table, name: str, features: Keys) -> Keys:
    """A row that names no item is known by its features."""
    cells = _cells(table, name)
    named = _hash_texts(cells.texts.to_pylist())[cells.codes]
    return np.where(cells.missing[cells.codes], features, named)


def _are_items(table: Table, keys: Keys, names: Collection[str]) -> bool:
    """Whether equal keys mean one item listed again, and not that the columns say little."""
    rows, items = len(keys), _distinct(keys)
    if items > 0.9 * rows:
        return True
    if items < FEWEST_ITEMS or rows > MOST_LISTINGS * items:
        return False
    return rows <= 3 * items or not names or _is_sparse(table, keys, names)


def _is_sparse(table: Table, keys: Keys, names: Collection[str]) -> bool:
    """Rows that fill much of the grid of all combinations are alike by chance."""
    return _distinct(keys) < 0.3 * _grid(table, names)


def _grid(table: Table, names: Iterable[str]) -> float:
    return prod(float(_distinct(_column_keys(name, table.values[name]))) for name in names)
