"""The group of rows that the log model misprices most, and the reason."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array, Mask
from analysis.core.link import exponential
from analysis.core.scores import capped_misses, score
from analysis.features.dataset import Dataset
from analysis.features.sample import Sample
from analysis.features.term_names import term_names
from analysis.features.terms import Term
from analysis.models.attempt import Attempt
from analysis.study.deciding import Deciding, other_rows
from analysis.study.uncertainty import compare, independent_units

COMPARED = ("scaled", "log", "grouped", "log_grouped")
PLOTTED_ROWS = 1500  # more dots would only hide each other
UNEVEN = 1.2  # two multiples this far apart are not well served by one factor


@dataclass(frozen=True)
class Group:
    feature: str
    value: int  # of that feature, on the side where the misses are larger
    gains: bool  # whether slopes of its own clearly lower the log model's test RMSE
    leaves_rows_out: bool  # whether all that is said of the test rows omits some that decide it
    share_of_rows: float  # of the test rows
    share_of_error: float  # of the log model's squared error on them
    highest_quote: float  # by the log model, for a test row of the group
    factor: float  # by which the log model multiplies a price in the group
    # What the group's training rows really cost, as a multiple of their quotes without the
    # factor: in the half with the lower quotes, and in the half with the higher.
    multiples: tuple[float, float]
    rmse: dict[str, tuple[float, float]]  # of each compared model: in the group, and outside it
    # Some training rows, to plot.
    inside: Mask
    quotes_without_factor: Array
    prices: Array

    @property
    def is_uneven(self) -> bool:
        return max(self.multiples) > UNEVEN * min(self.multiples)


@np.errstate(all="ignore")  # a wild test row can have an infinite quote
def find_group(
    data: Dataset,
    attempts: Mapping[str, Attempt],
    predictions: Mapping[str, Array],
    deciding: Deciding | None,
) -> Group | None:
    log, with_slopes = attempts["log"].formula, attempts["log_grouped"].formula
    if not (log and with_slopes):
        return None
    train = data.train.at_most(PLOTTED_ROWS)
    kept = other_rows(data, deciding, COMPARED)
    test = data.test if kept.all() else data.test[kept]
    predicted = {name: predictions[name][kept] for name in COMPARED}
    term: Term = with_slopes.terms[-1][:1]  # each added term is the group times another
    misses, is_one = np.abs(log(train.inputs) - train.y), _values(term, train) == 1
    value = int(misses[is_one].sum() * (~is_one).sum() >= misses[~is_one].sum() * is_one.sum())
    inside, tested = _values(term, train) == value, _values(term, test) == value

    weight = log.weights[log.terms.index(term)] * (1 if value else -1)
    quotes = exponential(log.weighted_sum(train.inputs) - weight * inside)
    halves = np.array_split(np.flatnonzero(inside)[np.argsort(quotes[inside])], 2)
    cheaper, dearer = (float((train.y[half] + 1).sum() / quotes[half].sum()) for half in halves)
    squares = capped_misses(test.y, predicted["log"]) ** 2
    units = independent_units(test, data.settings.split == "ordered")
    gain = compare(test.y, predicted["log_grouped"], predicted["log"], "rmse", units)

    def rmse(name: str, rows: Mask) -> float:
        return (score(test.y[rows], predicted[name][rows]).rmse if rows.any() else None) or 0.0

    return Group(
        feature=term_names([term], data.schema.features)[0],
        value=value,
        gains=bool(gain and gain.verdict == "better"),
        leaves_rows_out=not kept.all(),
        share_of_rows=float(tested.mean()),
        share_of_error=float(squares[tested].sum() / (squares.sum() or 1.0)),
        highest_quote=float(predicted["log"][tested].max(initial=0)),
        factor=float(np.exp(weight)),
        multiples=(cheaper, dearer),
        rmse={name: (rmse(name, tested), rmse(name, ~tested)) for name in COMPARED},
        inside=inside,
        quotes_without_factor=quotes - 1,
        prices=train.y,
    )


def _values(term: Term, sample: Sample) -> Array:
    return sample.design([term])[:][:, 0]
