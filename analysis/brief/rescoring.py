"""Whether the last run's model still holds, on the rows that have changed since."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.brief.segments import Accuracy
from analysis.core.arrays import Array, Indices, Mask
from analysis.models.estimates import Estimates
from analysis.models.intervals import LEVEL
from analysis.study.uncertainty import clearly_positive, count_of

FEWEST_ITEMS = 10  # for a verdict; with fewer, it would be mostly luck
# The chance of a false alarm from each check, which together keep it near one run in twenty.
BIAS_CHANCE, GROUP_CHANCE, SPREAD_CHANCE = 0.02, 0.02, 0.005
MATTERS = 1.0  # percent; a smaller bias is not worth an alarm, however clear
GROUP_MATTERS = 3.0  # likewise for a group against the rest
NOISIER = 1.2  # times the earlier error; a smaller rise is not worth an alarm either
LEFT_OVER = 1 / 3  # of a bias may remain in a model that has mended it, as old rows hold it back


@dataclass(frozen=True)
class BothModels:
    """The changed rows and some others, as the earlier model and today's price them."""

    y: Array
    earlier: Estimates
    todays: Estimates
    changed: Mask
    places: Indices
    doubt: float  # multiplies a variance, to allow for the earlier model's own error

    def rise(self, rows: Mask) -> float:
        """The percent by which these rows' prices are above what the earlier model expected."""
        return _percent_above(self.y[rows], self.earlier.prices[rows])

    def is_mended(self, rows: Mask) -> bool:
        """Whether today's model has lost most of the earlier one's bias on these rows."""
        left = _percent_above(self.y[rows], self.todays.prices[rows])
        return abs(left) < max(LEFT_OVER * abs(self.rise(rows)), GROUP_MATTERS)


def _percent_above(y: Array, prices: Array) -> float:
    return float(100 * (y - prices).sum() / (np.abs(prices).sum() or np.inf))


@dataclass(frozen=True)
class Rescored(Accuracy):
    """The earlier model, on the rows that were added or repriced."""

    on: str  # "added", "repriced" or "both"
    verdict: str  # "too_low", "too_high", "uneven", "noisier", "uncovered", "holds" or "unknown"
    earlier_mae: float | None  # on its own test rows
    percent: float | None  # by which the prices are above what it expected
    todays: Accuracy  # of today's honest prices, on the same rows
    mended: bool  # today's model has lost most of the earlier one's bias
    use: str  # "today" or "earlier"


def rescore(both: BothModels, on: str, results: Mapping[str, Any], has_moves: bool) -> Rescored:
    """`results` is the earlier run's results.json."""
    rows, usual = both.changed, results["best_test"]["mae"]
    y, old, new = both.y[rows], both.earlier.take(rows), both.todays.take(rows)
    accuracy, units = Accuracy.of(y, old), np.unique(both.places[rows], return_inverse=True)[1]
    errors = old.prices - y
    # `usual` was measured on test rows, whose luck multiplies the variance of a gap by this.
    test_doubt = 1 + len(y) / results["data"]["test_rows"]

    def clearly(values: Array, chance: float, doubt: float) -> bool:
        return clearly_positive(
            values.mean() + (values - values.mean()) * doubt**0.5, units, 1 - chance
        )

    verdict, use = "holds", "today"
    if count_of(units) < FEWEST_ITEMS or accuracy.bias is None:
        verdict = "unknown"
    elif abs(accuracy.bias) > MATTERS and clearly(
        np.sign(accuracy.bias) * errors, BIAS_CHANCE, both.doubt
    ):
        verdict = "too_high" if accuracy.bias > 0 else "too_low"
    elif has_moves:
        verdict = "uneven"
    elif usual and clearly(np.abs(errors) - NOISIER * usual, SPREAD_CHANCE, test_doubt):
        verdict = "noisier"
    elif clearly(old.missed(y) - NOISIER * (1 - LEVEL), SPREAD_CHANCE, test_doubt):
        verdict = "uncovered"
    # It may have learnt a repriced row, so only added rows can show it to be better.
    if verdict == "holds" and on == "added":
        worse = np.abs(new.prices - y) - NOISIER * np.abs(errors)
        use = "earlier" if clearly(worse, BIAS_CHANCE, 1) else "today"
    return Rescored(
        **vars(accuracy),
        on=on,
        verdict=verdict,
        earlier_mae=usual,
        percent=both.rise(rows),
        todays=Accuracy.of(y, new),
        mended=both.is_mended(rows),
        use=use,
    )
