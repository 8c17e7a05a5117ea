"""A test row beyond the training range, on which exp magnifies the log model's miss."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array
from analysis.features.dataset import Dataset
from analysis.features.encoding import hold
from analysis.models.attempt import Attempt
from analysis.study.deciding import WildCell, wild_cell

MAGNIFIED = 1.5  # times the plain model's miss; less could be any difference between two models


@dataclass(frozen=True)
class Runaway:
    cell: WildCell
    price: float
    plain_quote: float
    log_quote: float

    @property
    def is_magnified(self) -> bool:
        return self.log_quote - self.price > MAGNIFIED * abs(self.plain_quote - self.price)


@np.errstate(all="ignore")  # a wild test row can have an infinite quote
def find_runaway(
    data: Dataset, attempts: Mapping[str, Attempt], predictions: Mapping[str, Array]
) -> Runaway | None:
    """The log model's largest miss, if a value far outside the range has helped to make it."""
    log, test = attempts["log"].formula, data.test
    if log is None:
        return None
    worst = int(np.argmax(np.abs(predictions["log"] - test.y)))
    is_worst = np.arange(len(test)) == worst
    cell, inputs = wild_cell(data, is_worst), test[is_worst].inputs
    if cell is None or log.weighted_sum(inputs) <= log.weighted_sum(hold([cell.feature], inputs)):
        return None
    prices = test.y, predictions["scaled"], predictions["log"]
    runaway = Runaway(cell, *(float(column[worst]) for column in prices))
    return runaway if runaway.is_magnified else None
