"""Test rows that decide a score alone, and every score without them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array, Mask
from analysis.core.scores import Scores, capped_misses, score
from analysis.features.dataset import Dataset
from analysis.features.encoding import Quantity
from analysis.study.uncertainty import FEWEST_UNITS, count_of

MOST_DECIDING_ITEMS = 3  # more than this are a kind of row, and no accident
FAR_OUTSIDE = 0.25  # in widths of the training range; a value so far out is worth checking
ROUNDING = 1e-9  # of the prices' variance; a smaller squared error is no error


@dataclass(frozen=True)
class WildCell:
    row: int
    feature: Quantity
    value: float


@dataclass(frozen=True)
class Deciding:
    models: list[str]  # whose squared error comes mostly from these rows
    rows: list[int]
    without: dict[str, Scores]  # every model's scores on the other test rows
    cell: WildCell | None  # the likely cause, if one of the rows has a value far outside the range


def find_deciding(data: Dataset, predictions: Mapping[str, Array]) -> Deciding | None:
    test = data.test
    _, item = np.unique(test.places, return_inverse=True)  # an item's rows count as one
    if count_of(item) < FEWEST_UNITS:  # among so few, one often is most of the error
        return None
    models, deciding = [], np.zeros(len(test), dtype=bool)
    rounding = ROUNDING * test.y.var()
    for name, predicted in predictions.items():
        squares = np.bincount(item, capped_misses(test.y, predicted) ** 2)
        worst = np.argpartition(-squares, range(MOST_DECIDING_ITEMS))[:MOST_DECIDING_ITEMS]
        for count in range(MOST_DECIDING_ITEMS, 0, -1):
            rest = np.delete(squares, worst[:count]).sum()
            if squares[worst[count - 1]] > max(rest, rounding):
                models.append(name)
                deciding |= np.isin(item, worst[:count])
                break
    if not models:
        return None
    without = {
        name: score(test.y[~deciding], prices[~deciding]) for name, prices in predictions.items()
    }
    return Deciding(models, test.rows[deciding].tolist(), without, wild_cell(data, deciding))


def other_rows(data: Dataset, deciding: Deciding | None, models: Iterable[str]) -> Mask:
    """The test rows, without those that decide a score if it is one of these models'."""
    decided = deciding.rows if deciding and set(models) & set(deciding.models) else []
    return ~np.isin(data.test.rows, decided)


def wild_cell(data: Dataset, test_rows: Mask) -> WildCell | None:
    """Of these rows' values, the furthest outside its training range, if it is far outside."""
    rows, found, furthest = data.test[test_rows], None, FAR_OUTSIDE
    for feature in data.schema.features:
        if isinstance(feature, Quantity) and feature.width:
            x = rows.inputs.numbers[feature.name].values
            beyond = np.maximum(x - feature.high, feature.low - x) / feature.width
            if beyond.max() > furthest:
                at, furthest = beyond.argmax(), beyond.max()
                found = WildCell(int(rows.rows[at]), feature, float(x[at]))
    return found
