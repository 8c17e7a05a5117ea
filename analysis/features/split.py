"""Divide rows into training and test rows, and training rows into folds."""

import numpy as np

from analysis.core.arrays import Indices
from analysis.features.items import Items, mix, priced_keys, row_keys
from analysis.reading.table import Table

TRAINING_SHARE = 0.7  # the usual share, which leaves a small table rows enough to test on


def shared_rows(train: Table, test: Table) -> int:
    seen, new = (priced_keys(table, row_keys(table, train.values)) for table in (train, test))
    return int(np.isin(new, seen).sum())


def queue(items: Items, split: str, seed: int) -> Indices:
    """Each row's place in a queue, from 0. The rows of one item share a place.

    A shuffled queue is in the order of the items' keys, so a row keeps its neighbours in it when
    other rows are added, removed or moved.
    """
    rows = len(items.keys)
    if split == "shuffled":
        rank = mix(items.keys ^ mix(np.array([seed + 1], dtype=np.uint64)))
    else:  # in the file's order, each item where it is first listed
        _, first, item = np.unique(items.keys, return_index=True, return_inverse=True)
        rank = first[item].astype(np.uint64)
    order = np.argsort(rank)
    places = np.empty(rows, dtype=np.intp)
    places[order] = np.searchsorted(rank[order], rank[order])
    return places


def cut(places: Indices) -> tuple[Indices, Indices]:
    """Training and test rows: the front of the queue and its back."""
    training = places < min(int(TRAINING_SHARE * len(places)), int(places.max()))
    return np.flatnonzero(training), np.flatnonzero(~training)


def deal(places: Indices, parts: int) -> Indices:
    """Cut the queue into stretches of about equal length, and number them from 0."""
    distinct, rank = np.unique(places, return_inverse=True)
    return rank * min(parts, len(distinct)) // len(distinct)
