"""A like-for-like index: a regression on the periods, with the other drivers allowed for."""

from dataclasses import dataclass

import numpy as np

from analysis.brief.correction import RIDGE, WILD
from analysis.brief.market.season import find_season
from analysis.brief.valuer import Valuer
from analysis.core.arrays import Array, Indices, Mask
from analysis.features.carrying import within_levels
from analysis.reading.dates import as_moments
from analysis.study.drivers import added_by
from analysis.study.uncertainty import CONFIDENCE, LEAST_FREEDOM, t_quantile


@dataclass(frozen=True)
class Dearness:
    """Each row's price, against what its columns other than the date would make it."""

    values: Array  # the log of that ratio; or, where prices reach zero, a share of the mean price
    variances: Array
    is_log: bool

    def ratio(self, start: float, end: float) -> float:
        """NaN where the start is not above zero."""
        if self.is_log:
            return float(np.exp(end - start))
        return float(end / start) if start > 0 else np.nan


def measure_dearness(valuer: Valuer, date_columns: list[str], rows: Mask) -> Dearness:
    model, y = valuer.final.pricer.model, valuer.sample.y[rows]
    by_date = added_by(model.formula, date_columns, valuer.sample.inputs)
    undated = model.price_of(valuer.sums - by_date)[rows]
    fitted, unseen = (
        model.price_of(valuer.sums)[rows],
        valuer.final.by_folds.prices[valuer.at][rows],
    )
    is_log = bool(min(y.min(), undated.min(), fitted.min(), unseen.min()) > 0)

    def gap(prices: Array, others: Array) -> Array:
        return np.log(prices / others) if is_log else (prices - others) / (abs(y.mean()) or 1.0)

    # The saved model has seen these prices, so only a fold's errors show the size of the noise.
    cap = WILD * np.abs(gap(y, unseen)).mean()
    squares = gap(y, unseen).clip(-cap, cap) ** 2
    values = gap(fitted, undated) + gap(y, fitted).clip(-cap, cap)
    # A thin period's own errors say little of its noise, so all the rows have a say.
    variances = (squares + squares.mean()) / 2
    return Dearness(values if is_log else np.sign(y.mean()) + values, variances, is_log)


class Index:
    """A period's level is a weighted sum of the rows, and its margin follows from the weights."""

    def __init__(self, dearness: Dearness, controls: Array, period: Indices, years: Array) -> None:
        self.dearness = dearness
        is_in = period == np.arange(period.max() + 1)[:, None]
        averaging = is_in / is_in.sum(axis=1, keepdims=True)
        # The model shrinks the other drivers' effects. What it has left in the prices would
        # pass for a move of the market, wherever the mix of things changes.
        mix = averaging @ controls
        within = controls - mix[period]
        spread = within.T @ within + RIDGE * len(period) * np.eye(controls.shape[1])
        self.rows = dearness.values - controls @ np.linalg.solve(spread, dearness.values @ within)
        self._weights = averaging - np.linalg.solve(spread, mix.T).T @ within.T

        self.season = find_season(self.rows, years)
        if self.season:
            month = self.season.month_of_row
            self.rows = self.rows - self.season.effects[month]
            months_in_period = averaging @ (month[:, None] == np.arange(len(self.season.effects)))
            self._weights -= months_in_period @ self.season.weights
        self.levels: Array = averaging @ self.rows
        off_the_path = self.rows - np.interp(years, averaging @ years, self.levels)
        self._shared_luck = _design_effect(
            within_levels(period, off_the_path), dearness.variances, years
        )

    def change(self, start: int, end: int) -> tuple[float, float]:
        """From one period to another in percent, and its 95% margin in points."""
        ratio = self.dearness.ratio(self.levels[start], self.levels[end])
        if self.dearness.is_log:
            weights = ratio * (self._weights[end] - self._weights[start])
        else:
            weights = (self._weights[end] - ratio * self._weights[start]) / self.levels[start]
        error = float(np.sqrt(self._shared_luck * weights**2 @ self.dearness.variances))
        freedom = max(len(weights) - len(self.levels), LEAST_FREEDOM)
        return 100 * (ratio - 1), 100 * t_quantile((1 + CONFIDENCE) / 2, freedom) * error


def _design_effect(noise: Array, variances: Array, years: Array) -> float:
    """How many times larger a variance is because the rows of one day share their luck."""
    days = np.unique(as_moments(years).astype("M8[D]"), return_inverse=True)[1]
    by_day = np.bincount(days, noise)
    return max(float(by_day @ by_day / (variances.sum() or np.inf)), 1.0)
