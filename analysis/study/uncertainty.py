"""How far the scores and the weights would move on other rows."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from analysis.core.arrays import Array, Indices, Mask, Rows, blocks
from analysis.core.bowl import Bowl
from analysis.core.scaling import Scaling
from analysis.core.scores import METRICS, capped_misses, finite
from analysis.features.bins import ranks
from analysis.features.sample import Sample
from analysis.features.split import deal
from analysis.models.intervals import LEVEL

CONFIDENCE = 0.95  # the convention, so that readers know what a margin means
ROUNDING = 1e-6  # of the error of always quoting the mean; a smaller gap is no gap
LARGE_GAP = 0.25  # of the smaller error; to call so large a gap a tie would mislead
NEAR_ENOUGH = 0.03  # a gap in coverage that no reader would mind
BY_CHANCE = 2  # standard errors, within which coverage falls 19 times in 20
FEWEST_UNITS = 20  # with fewer, one row's luck can pass for a difference
LEAST_FREEDOM = 9  # degrees of it, from which `t_quantile` is accurate
_NORMAL_GRID = np.linspace(-4.5, 4.5, 181)  # wide enough for the ranks of 100,000 rows


@dataclass(frozen=True)
class Difference:
    """One model's test error minus another's, with a 95% interval."""

    value: float | None
    low: float | None
    high: float | None
    # "better", "worse" or "tie"; "unsteady" for a large gap that rests on a few rows;
    # "unknown" with too few test rows to say
    verdict: str


def independent_units(test: Sample, ordered: bool) -> Indices:
    """An item's rows count as one. So do neighbours in an ordered table, such as a time series."""
    return deal(test.places, max(FEWEST_UNITS, round(len(test) ** 0.5)) if ordered else len(test))


def count_of(units: Indices) -> int:
    """How many there are of units that are numbered from 0."""
    return int(units.max()) + 1


def t_quantile(share: float, freedom: int) -> float:
    """Student's t, by Fisher's series about the normal."""
    z = NormalDist().inv_cdf(share)
    corrections = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
    )
    return z + sum(part / freedom ** (power + 1) for power, part in enumerate(corrections))


def margin_of_mean(values: Array, units: Indices, confidence: float = CONFIDENCE) -> float:
    """Half the width of a t interval for the mean, where only different units are independent."""
    totals = np.bincount(units, values - values.mean())
    count, size = len(totals), float(np.abs(totals).max()) or 1.0
    error = size * float(np.sqrt(((totals / size) ** 2).sum() * count / (count - 1))) / len(values)
    return t_quantile((1 + confidence) / 2, count - 1) * error


@np.errstate(all="ignore")
def compare(
    y: Array, predicted: Array, other: Array, metric: str, units: Indices
) -> Difference | None:
    """A paired t interval: each row's error under one model, less its error under the other."""
    how = METRICS[metric]
    first, second = (how.per_row(capped_misses(y, prices), y) for prices in (predicted, other))
    if not np.isfinite(first + second).all():
        return None
    ours, theirs = float(how.finish(first.mean())), float(how.finish(second.mean()))
    gap = ours - theirs
    if count_of(units) < FEWEST_UNITS:
        return Difference(finite(gap), None, None, "unknown")
    if abs(gap) <= ROUNDING * (how(y, np.full_like(y, y.mean())) or theirs):
        return Difference(0.0, 0.0, 0.0, "tie")
    # The interval is for the difference of the means, and is stretched as that difference is.
    margin = margin_of_mean(first - second, units) * abs(gap / (first - second).mean())
    if abs(gap) > margin:
        verdict = "better" if gap < 0 else "worse"
    else:
        verdict = "unsteady" if abs(gap) > LARGE_GAP * min(ours, theirs) else "tie"
    return Difference(finite(gap), finite(gap - margin), finite(gap + margin), verdict)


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


def clearly_positive(values: Array, units: Indices, confidence: float = CONFIDENCE) -> bool:
    """Whether the mean is above zero by more than chance would explain."""
    return bool(values.mean() > margin_of_mean(values, units, confidence))


def normal_scores(values: Array, among: Mask) -> Array:
    """The chosen values, made normal by their ranks, so that a test of them can ignore skew."""
    scores, normal = np.zeros(len(values)), NormalDist()
    if among.any():
        shares = [normal.cdf(z) for z in _NORMAL_GRID]
        scores[among] = np.interp(ranks(values[among]), shares, _NORMAL_GRID)
    return scores


def coverage_verdict(covered: float | None, test_rows: int, calibration_rows: int) -> str | None:
    """Coverage that is clearly off its promise is "short" or "ample". Any other is "near"."""
    if covered is None:  # the model has no intervals
        return None
    variance = LEVEL * (1 - LEVEL) * (1 / test_rows + 1 / calibration_rows)
    if abs(covered - LEVEL) <= max(NEAR_ENOUGH, BY_CHANCE * np.sqrt(variance)):
        return "near"
    return "short" if covered < LEVEL else "ample"
