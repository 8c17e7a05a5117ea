"""Rows that share a name share its luck, which counts against any column that the name fixes.

A car's name fixes its gearbox. So the gearbox's worth rests on as many cars as there are names,
however many rows each has. Where the names have makes, the luck of a make is counted apart.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from analysis.brief.makes import find_makes
from analysis.core.arrays import Array, Indices, Mask
from analysis.features.carrying import within_levels
from analysis.features.dataset import Dataset
from analysis.features.inputs import Inputs
from analysis.models.formula import Formula
from analysis.study.drivers import added_by

FIXES = 0.95  # of a column's variation. A category with so much leaves little to learn from


@dataclass(frozen=True)
class Grouping:
    """The levels of a category, or their makes."""

    column: str
    by_make: bool
    codes: Indices
    luck: Array  # a variance for each row. A group's counts once for each row that shares it

    @classmethod
    def of(cls, column: str, by_make: bool, codes: Indices, effects: Array) -> Grouping:
        return cls(column, by_make, codes, np.bincount(codes)[codes] * effects.var())

    def __getitem__(self, rows: Mask) -> Grouping:
        return replace(self, codes=self.codes[rows], luck=self.luck[rows])

    def fixes(self, x: Array | Indices) -> bool:
        """Whether x hardly varies inside a group."""
        return bool(within_levels(self.codes, x).var() < (1 - FIXES) * x.var())


def find_groupings(
    data: Dataset, at: Indices, inputs: Inputs, formula: Formula, column: str
) -> Iterator[Grouping]:
    """`inputs` are the rows `at` of the whole table."""
    effects = added_by(formula, [column], inputs)
    if makes := find_makes(data, column):
        within_make = within_levels(makes.codes[at], effects)
        yield Grouping.of(column, True, makes.codes[at], effects - within_make)
        effects = within_make
    yield Grouping.of(column, False, inputs.categories[column].rank, effects)
