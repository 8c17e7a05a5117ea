"""How wrong the model would have been on the latest period, had it learnt only from before."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.core.arrays import Array
from analysis.core.scores import finite
from analysis.features.dataset import Dataset
from analysis.features.sample import spread_over
from analysis.models.attempt import TrainingRows
from analysis.models.cross_validation import FOLD_ROWS
from analysis.models.final import Final, train_guarded
from analysis.study.uncertainty import FEWEST_UNITS, clearly_positive, count_of, independent_units

SCORED_ROWS = 30_000  # more would be slow, and change no digit that is shown


@dataclass(frozen=True)
class Forward:
    rows: int
    median_miss: float | None  # in percent, as is the bias
    bias: float | None
    coverage: float | None
    is_biased: bool  # by more than chance would explain

    @property
    def is_high(self) -> bool:
        return (self.bias or 0) > 0


@np.errstate(divide="ignore", invalid="ignore")  # a price may be zero
def median_miss(actual: Array, prices: Array) -> float | None:
    """As a share of the price. None if most prices are zero, and are missed."""
    return finite(np.median(np.where(prices == actual, 0, np.abs(prices / actual - 1))))


@np.errstate(divide="ignore", invalid="ignore")
def score_forward(data: Dataset, final: Final, years: Array, cut: float) -> Forward | None:
    """None unless the rows before `cut` are the larger part, and those after it enough to score."""
    earlier, later = np.flatnonzero(years < cut), np.flatnonzero(years >= cut)
    if not FEWEST_UNITS <= len(later) <= len(earlier):
        return None
    past = data.whole.sample[earlier[spread_over(len(earlier), FOLD_ROWS)]]
    future = data.whole.sample[later[spread_over(len(later), SCORED_ROWS)]]
    model = train_guarded(TrainingRows.of_whole(data).fold(past), final.way)
    priced = replace(final.pricer, model=model).price(future.inputs)
    errors, units = priced.prices - future.y, independent_units(future, ordered=False)
    miss = median_miss(future.y, priced.prices)
    return Forward(
        rows=len(future),
        median_miss=None if miss is None else 100 * miss,
        bias=finite(100 * errors.sum() / abs(future.y.sum())),
        coverage=priced.coverage(future.y),
        is_biased=count_of(units) >= FEWEST_UNITS
        and clearly_positive(np.sign(errors.sum()) * errors, units),
    )
