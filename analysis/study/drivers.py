"""What drives the price: how far each driver moves it, and whether chance could explain that."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from analysis.core.arrays import Array
from analysis.features.inputs import Inputs
from analysis.features.sample import Sample
from analysis.models.final import Final
from analysis.models.formula import Formula
from analysis.models.model import Model
from analysis.models.shaping.shaped import ZERO_AS_SHARE_OF_MEAN
from analysis.models.shaping.workbench import CAP

DRIVER_ROWS = 4000  # enough to rank the drivers, and to see any effect that matters
DONORS = 8  # rows whose values stand in for a driver's, to average it out of a pair
FALSE_ALARMS = 0.03  # the chance of naming any of a table's columns, if none has an effect
FEWEST_TRIED = 5  # a narrower table keeps the bar of so many drivers, or it would be very low


@dataclass(frozen=True)
class Driver:
    column: str
    importance: float  # how far shuffling it moves a prediction, on average
    carries: list[str]
    clear: bool  # it lowers the error on unseen rows, by more than chance would

    @property
    def columns(self) -> list[str]:
        return [self.column, *self.carries]


def find_drivers(final: Final, whole: Sample) -> list[Driver]:
    """Largest first."""
    pricer, at = final.pricer, whole.items(DRIVER_ROWS)
    groups = {leader: [leader, *others] for leader, others in pricer.carried.items()}
    importance = _importance(pricer.model, whole[at], groups)
    gains: dict[str, list[Array]] = {leader: [] for leader in groups}
    honest = gaps(pricer.formula, whole.y[at], final.by_folds.prices[at])
    for fold, model in enumerate(final.fold_models):
        if (in_fold := final.fold_of[at] == fold).any():
            for leader, gain in _gains(model, whole[at[in_fold]], groups, honest).items():
                gains[leader].append(gain)
    bar = _bar(len(groups))
    drivers = [
        Driver(leader, importance[leader], others, _passes(np.concatenate(gains[leader]), bar))
        for leader, others in pricer.carried.items()
    ]
    return sorted(drivers, key=lambda driver: (-driver.importance, driver.column))


def ranking(drivers: list[Driver]) -> list[str]:
    """Every column, in the order that both documents use: drivers, then what they carry."""
    carried = [name for driver in drivers for name in driver.carries]
    return [driver.column for driver in drivers] + carried


def added_by(formula: Formula, columns: list[str], inputs: Inputs) -> Array:
    """What these columns add to each row's weighted sum, against the average row."""
    piece = formula.about(*columns)
    inputs = inputs.only({*columns, *piece.columns})
    rows = len(inputs)
    added = piece.weighted_sum(inputs)
    if not piece.columns <= set(columns):  # take away what the other column of a pair adds alone
        donors = np.random.default_rng(0).integers(rows, size=DONORS).repeat(rows)
        others = inputs[np.tile(np.arange(rows), DONORS)]
        swapped = piece.weighted_sum(others | inputs.only(columns)[donors])
        added -= swapped.reshape(DONORS, rows).mean(axis=0)
    return np.asarray(added - added.mean())


def gaps(formula: Formula, actual: Array, prices: Array) -> Array:
    """How far each actual price is above its prediction, on the scale where effects add up."""
    if not formula.multiplies:
        return actual - prices
    all_positive = min(actual.min(), prices.min()) > 0
    shift = 0 if all_positive else ZERO_AS_SHARE_OF_MEAN * (actual.mean() or 1)
    return np.asarray(np.log((actual + shift) / (np.maximum(prices, 0) + shift)))


def _importance(model: Model, sample: Sample, groups: dict[str, list[str]]) -> dict[str, float]:
    formula = model.formula
    # A few rows are each shuffled several times.
    inputs = model.hold(sample.inputs)[np.resize(np.arange(len(sample)), DRIVER_ROWS)]
    sums, order = formula.weighted_sum(inputs), np.random.default_rng(0).permutation(DRIVER_ROWS)
    prices, moves = model.price_of(sums), {}
    for leader, columns in groups.items():
        piece = formula.about(*columns)
        before = inputs.only({*columns, *piece.columns})
        change = piece.weighted_sum(before | before.only(columns)[order])
        change -= piece.weighted_sum(before)
        shuffled = model.price_of(sums + change)
        moves[leader] = float(np.abs(shuffled - prices).mean())
    return moves


def _gains(
    model: Model, unseen: Sample, groups: dict[str, list[str]], honest: Array
) -> dict[str, Array]:
    """For each driver, how much worse each row is priced without it."""
    formula = model.formula
    inputs, centre = model.hold(unseen.inputs), np.median(honest)
    sums, cap = formula.weighted_sum(inputs), CAP * np.abs(honest - centre).mean()

    def losses(tried_sums: Array) -> Array:
        """Huber's, which no wild row can dominate."""
        size = np.abs(gaps(formula, unseen.y, formula.price_of(tried_sums)) - centre)
        return np.asarray(np.where(size < cap, size**2, (cap or 1.0) * (2 * size - cap)))

    with_all = losses(sums)
    return {
        leader: losses(sums - added_by(formula, columns, inputs)) - with_all
        for leader, columns in groups.items()
    }


def _bar(drivers: int) -> float:
    """The standard errors that a gain must pass.

    A weight that is t standard errors from zero gains about t² - 2 on unseen rows, give or take
    2t. So this is the gain of the largest t that chance would give among so many drivers.
    """
    t = NormalDist().inv_cdf(1 - FALSE_ALARMS / 2 / max(drivers, FEWEST_TRIED))
    return (t * t - 2) / (2 * t)


def _passes(gains: Array, bar: float) -> bool:
    gains = gains / (np.abs(gains).max() or 1.0)  # keeps the squares finite
    return bool(gains.mean() > bar * gains.std() / np.sqrt(len(gains)))
