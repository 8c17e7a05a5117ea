"""Encoded rows with their target: what every model is trained and scored on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array, Indices
from analysis.features.inputs import Inputs, Selection
from analysis.features.terms import Design, Term

ROWS_FOR_AN_ITEM = 10  # looked at to find each item that is wanted, as a few are listed often


@dataclass(frozen=True)
class Sample:
    inputs: Inputs
    y: Array
    rows: Indices  # 1 is the first data row of the file
    places: Indices  # in the split's queue; identical rows share one when it is shuffled

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: Selection) -> Sample:
        return Sample(self.inputs[rows], self.y[rows], self.rows[rows], self.places[rows])

    def design(self, terms: Sequence[Term]) -> Design:
        return Design(terms, self.inputs)

    def at_most(self, rows: int) -> Sample:
        return self if len(self) <= rows else self[spread_over(len(self), rows)]

    def first_of_each_item(self) -> Indices:
        """The position of each item's first row, in the order of the queue."""
        return np.unique(self.places, return_index=True)[1]

    def items(self, most: int) -> Indices:
        """The position of one row of each item, for up to so many items."""
        some = spread_over(len(self), ROWS_FOR_AN_ITEM * most)
        first = np.sort(some[np.unique(self.places[some], return_index=True)[1]])
        return first[spread_over(len(first), most)]


def spread_over(rows: int, most: int) -> Indices:
    """Up to `most` of so many rows, in order. Random, as every k-th row can fall on a cycle."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
