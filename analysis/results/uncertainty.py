"""How far the scores and the weights would move on other rows."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array, Rows, blocks
from analysis.core.bowl import Bowl
from analysis.core.scaling import Scaling
from analysis.core.scores import METRICS, finite
from analysis.features.sample import Sample
from analysis.features.split import deal

RESAMPLES = 2000
CONFIDENCE = 0.95
FEWEST_UNITS = 10  # with fewer to draw from, a bootstrap's interval means nothing


@dataclass(frozen=True)
class Difference:
    """One model's test error minus another's, with a 95% interval."""

    value: float | None
    low: float | None
    high: float | None
    # "better", "worse" or "tie"; "unsteady" for a huge gap that rests on a few rows;
    # "unknown" with too few test rows to say
    verdict: str


@dataclass(frozen=True)
class Bootstrap:
    """Every model's errors on the same resamples of the test rows. Entry 0 is the real sample."""

    errors: dict[tuple[str, str], Array]  # (model, metric) -> a value for each resample
    units: int

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, test: Sample, predictions: Mapping[str, Array], ordered: bool) -> "Bootstrap":
        # Identical rows are drawn together. So are neighbours in an ordered table, which may be
        # a time series; and a long table is drawn in 1,000 bundles, which is as good and quicker.
        unit = deal(test.places, max(20, round(len(test) ** 0.5)) if ordered else 1000)
        units = int(unit.max()) + 1
        drawn = np.random.default_rng(0).multinomial(units, [1 / units] * units, RESAMPLES)
        draws = np.vstack([np.ones(units), drawn])
        rows = draws @ np.bincount(unit)

        def means(values: Array) -> Array:
            resampled: Array = draws @ np.bincount(unit, values) / rows
            return resampled

        errors = {}
        for name, predicted in predictions.items():
            error = np.minimum(np.abs(predicted - test.y), 1e140)  # keeps the squares finite
            for metric, how in METRICS.items():
                parts = how.per_row(error, test.y)
                if np.isfinite(parts).all():
                    errors[name, metric] = how.finish(means(parts))
        return cls(errors, units)

    def compare(self, model: str, against: str, metric: str) -> Difference | None:
        if not {(model, metric), (against, metric)} <= self.errors.keys():
            return None
        own, other = self.errors[model, metric], self.errors[against, metric]
        gap = own - other
        if self.units < FEWEST_UNITS:
            return Difference(finite(gap[0]), None, None, "unknown")
        low, high = np.quantile(gap[1:], [0.025, 0.975])
        if abs(gap[0]) <= 1e-6 * self.errors["baseline", metric][0]:  # rounding error
            return Difference(0.0, 0.0, 0.0, "tie")
        if low > 0 or high < 0:
            verdict = "better" if high < 0 else "worse"
        else:
            verdict = "unsteady" if abs(gap[0]) > min(own[0], other[0]) else "tie"
        return Difference(finite(gap[0]), finite(low), finite(high), verdict)


def robust_errors(X: Rows, residual: Array, bowl: Bowl) -> Array | None:
    """HC1 standard errors of the weights, then the intercept; None with no rows to spare."""
    m, n = X.shape
    if m <= n + 1:
        return None
    scaling = Scaling.of(bowl)
    meat = np.zeros((n + 1, n + 1))
    for rows in blocks(X):
        r = residual[rows, None]
        gradients = np.hstack([scaling.apply(X[rows]) * r, r])
        meat += gradients.T @ gradients
    bread = scaling.to_original(np.linalg.inv(scaling.reshape(bowl).H))
    variances = np.einsum("ij,ij->j", bread, meat @ bread) / (m * (m - n - 1))
    errors: Array = np.sqrt(np.maximum(variances, 0))
    return errors
