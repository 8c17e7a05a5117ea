"""Tell which rows are one item, by a key that follows from each row's own cells."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from math import prod

import numpy as np
from numpy.typing import NDArray

from analysis.core.arrays import Array, Indices
from analysis.reading.cells import is_common
from analysis.reading.identifiers import is_mostly_unique
from analysis.reading.levels import FEWEST_IN_LEVEL, Levels, level_key
from analysis.reading.table import Table

type Keys = NDArray[np.uint64]

ENOUGH_ITEMS = 70  # which leaves 20 to test on, as a verdict needs
FEWEST_SPLIT_ITEMS = 20  # in a table too short for that
MOST_LISTINGS = 20  # more identical rows than this are seldom one thing listed again
SPARSE = 50  # possible rows for each real one, at which two are seldom identical by chance
SIGNIFICANT_BITS = 36  # about 11 digits, so that a spreadsheet's last ones do not make another row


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
    fraction, exponent = np.frexp(np.where(np.isnan(values), np.inf, values))
    rounded = np.ldexp(np.round(fraction * 2**SIGNIFICANT_BITS), exponent)
    rounded += 0.0  # turns -0.0 into 0.0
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
    def of(cls, table: Table, group: str | None, ordered: bool) -> Items:
        """Rows are one item if they share the --group. With none, they are if their features are
        identical, or if they share an id that is mostly unique."""
        features = row_keys(table, table.values)
        if group:
            return cls(_named_keys(table, group, features), group)
        ids = _ids(table, features)
        keys = _ordered_keys(table, features) if ordered else _shuffled_keys(table, features, ids)
        for name, named in ids.items():
            if _distinct(named) < len(named) and _repeats(table, name):
                return cls(_joined(keys, _named_keys(table, name, keys)), name)
        return cls(keys)


def _ids(table: Table, features: Keys) -> dict[str, Keys]:
    """The keys of each id that is mostly unique, the one with most values first."""
    names = [column.name for column in table.columns if column.is_id and column.role == "dropped"]
    keys = {name: _named_keys(table, name, features) for name in names}
    counts = {name: _distinct(id_keys) for name, id_keys in keys.items()}
    names.sort(key=lambda name: (-counts[name], name))
    return {name: keys[name] for name in names if is_mostly_unique(counts[name], len(features))}


def _shuffled_keys(table: Table, features: Keys, ids: dict[str, Keys]) -> Keys:
    """Identical rows are one item, unless they are so many that few items would be left.

    Each set of them is judged on its own, so a new row cannot redraw the whole split.
    """
    features = _told_apart_by_text(table, features)
    listings = np.clip(len(features) / FEWEST_SPLIT_ITEMS, 2, MOST_LISTINGS)
    crowded = _sharing(features) > max(listings, len(features) / ENOUGH_ITEMS)
    crowded |= _is_price_list(table, _distinct(features))
    if not crowded.any():
        return features
    if ids:  # an id tells them apart best, as it stays the same when the price changes
        return np.where(crowded, next(iter(ids.values())), features)
    priced = priced_keys(table, features)
    return np.where(crowded, priced + mix(occurrence(priced).astype(np.uint64)), features)


def _sharing(keys: Keys) -> Indices:
    """For each row, how many rows have its key."""
    _, item, rows = np.unique(keys, return_inverse=True, return_counts=True)
    return rows[item]


def _told_apart_by_text(table: Table, features: Keys) -> Keys:
    """Where a few rows differ only in free text, they are one item described again. Where many do,
    they are different items, and the text joins their keys."""
    texts = [column.name for column in table.columns if column.role == "text"]
    if not texts:
        return features
    many = np.flatnonzero(_sharing(features) >= FEWEST_IN_LEVEL)
    keys, alike = features.copy(), table.take(many)
    for name in texts:
        keys[many] += _named_keys(alike, name, features[many])
    return keys


def _is_price_list(table: Table, items: int) -> bool:
    """Whether the features say no more than one category does, whose levels must all be learnt."""
    names = [column.name for column in table.columns if column.is_id or len(table.values) == 1]
    columns = (table.values.get(name) for name in names)
    return any(isinstance(x, Levels) and np.count_nonzero(x.counts) == items for x in columns)


def _ordered_keys(table: Table, features: Keys) -> Keys:
    """Each row is its own item, unless identical rows are too common to be chance."""
    rows, items = len(features), _distinct(features)
    if items >= FEWEST_SPLIT_ITEMS and is_common(rows - items, rows):
        combinations = prod(float(_distinct(row_keys(table, [name]))) for name in table.values)
        if combinations > SPARSE * rows:
            return features
    return np.arange(rows, dtype=np.uint64)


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


def _repeats(table: Table, name: str) -> bool:
    cells = table.cells(name)
    return bool((cells.counts[~cells.missing] > 1).any())


def _named_keys(table: Table, name: str, features: Keys) -> Keys:
    """A row that names no item is known by its features."""
    cells = table.cells(name)
    named = _hash_texts(cells.texts.to_pylist())[cells.codes]
    return np.where(cells.missing[cells.codes], features, named)
