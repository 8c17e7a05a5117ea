"""Tell which rows are one item, by a key that follows from each row's own cells."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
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


def mix(keys: Keys) -> Keys:
    """Scramble 64 bits, so that keys that were close end up unrelated."""
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        keys = (keys ^ (keys >> np.uint64(31))) * np.uint64(multiplier)
    return keys ^ (keys >> np.uint64(31))


def _hash_texts(texts: Iterable[str]) -> Keys:
    digests = (hashlib.blake2b(level_key(text).encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), dtype="<u8")


def _column_keys(name: str, values: Array | Levels) -> Keys:
    salt = _hash_texts([name])
    if isinstance(values, Levels):
        return mix(_hash_texts(values.labels) ^ salt)[values.codes]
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


def priced_keys(table: Table, keys: Keys) -> Keys:
    return keys + _column_keys("", table.y)


def _distinct(keys: Keys) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(keys))))


def _occurrence(keys: Keys) -> Indices:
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
        for name in (one.name for one in table.columns if one.is_id and _repeats(table, one.name)):
            if _are_items(table, keys := _named_keys(table, name, features), ()):
                return cls(keys, name)
        dates = {one.name for one in table.columns if one.role == "date"} & table.values.keys()
        undated = [name for name in table.values if name not in dates]
        if dates and _are_items(table, keys := features - row_keys(table, dates), undated):
            return cls(keys)
        if _are_items(table, features, table.values):
            return cls(features)
        keys = priced_keys(table, features)
        return cls(keys + mix(_occurrence(keys).astype(np.uint64)))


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
    # Many rows that fill much of the grid of all combinations are alike by chance.
    return rows <= 3 * items or not names or items < 0.3 * _grid(table, names)


def _grid(table: Table, names: Iterable[str]) -> float:
    return prod(float(_distinct(_column_keys(name, table.values[name]))) for name in names)
