"""Divide rows into training and test rows, and training rows into folds."""

import zlib

import numpy as np
from numpy.typing import NDArray

from analysis.core.arrays import Indices
from analysis.reading.levels import Levels, level_key
from analysis.reading.table import Table

TRAINING_SHARE = 0.7


def _digests(table: Table) -> NDArray[np.uint64]:
    """A 64-bit hash of each row's features and target."""
    digest = np.zeros(len(table.y), dtype=np.uint64)
    for column in (table.y, *table.values.values()):
        if isinstance(column, Levels):
            checks = [zlib.crc32(level_key(label).encode()) for label in column.labels]
            column = np.array(checks, dtype=float)[column.codes]
        digest ^= np.where(np.isnan(column), np.inf, column + 0.0).view(np.uint64)
        for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            digest ^= digest >> np.uint64(31)
            digest *= np.uint64(multiplier)
    return digest


def shared_rows(train: Table, test: Table) -> int:
    return int(np.isin(_digests(test), _digests(train)).sum())


def identical_rows(table: Table) -> Indices:
    """For each row, the position of the first row with the same features and target."""
    digest = _digests(table)
    order = np.argsort(digest)
    starts = np.flatnonzero(np.append(True, np.diff(digest[order]) != 0))
    sizes, firsts = np.diff(starts, append=len(order)), np.empty_like(order)
    firsts[order] = np.repeat(np.minimum.reduceat(order, starts), sizes)
    return firsts


def queue(groups: Indices, split: str, seed: int) -> Indices:
    """Each row's place in a queue, from 0. Shuffled, the rows of a group share one place."""
    if split == "ordered":
        return np.arange(len(groups))
    order = np.random.RandomState(seed).permutation(len(groups))
    sizes = np.bincount(groups, minlength=len(groups))[order]
    places = np.empty_like(order)
    places[order] = np.cumsum(sizes) - sizes
    return places[groups]


def cut(places: Indices) -> tuple[Indices, Indices]:
    """Training and test rows: the front of the queue and its back."""
    training = places < min(int(TRAINING_SHARE * len(places)), int(places.max()))
    return np.flatnonzero(training), np.flatnonzero(~training)


def deal(places: Indices, parts: int) -> Indices:
    """Cut the queue into stretches of about equal length, and number them from 0."""
    distinct, rank = np.unique(places, return_inverse=True)
    return rank * min(parts, len(distinct)) // len(distinct)
