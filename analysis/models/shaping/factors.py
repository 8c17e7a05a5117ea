"""The factors from which terms are built. Every column and knot comes from the rows."""

from dataclasses import replace

import numpy as np

from analysis.core.arrays import Array, Indices, Mask
from analysis.core.scores import explained_by_bins
from analysis.features.encoding import Category, Feature
from analysis.features.sample import Sample
from analysis.features.terms import Factor, Term

KNOTS = (0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95)  # quantiles at which a hinge or a step may sit
MOST_QUANTITIES = 16
MOST_LEVELS = 60


def fewest_rows(rows: int) -> int:
    """A term must rest on this many rows, or it is memorising them."""
    return int(np.clip(rows // 50, 5, 15))


def promising_factors(
    features: list[Feature], sample: Sample, target: Array, residual: Array
) -> list[Factor]:
    """Factors of the columns that say most about the target, or about what is left of it."""

    def promise(bins: Indices | Mask) -> float:
        return explained_by_bins(bins, target) + 10 * explained_by_bins(bins, residual)

    levels, quantities = [], []
    for feature in features:
        x = sample.inputs[feature.name]
        if isinstance(feature, Category):
            for code, rows in enumerate(np.bincount(x)):
                if 2 * fewest_rows(len(x)) <= rows < len(x):
                    levels.append((-promise(x == code), Factor(feature.name, "level", code)))
        elif np.ptp(x) > 0:
            quantities.append((-promise(np.searchsorted(np.quantile(x, KNOTS), x)), feature))
    factors = [factor for _, factor in sorted(levels)[:MOST_LEVELS]]
    for _, quantity in sorted(quantities, key=lambda pair: pair[0])[:MOST_QUANTITIES]:
        factors += _shapes(quantity.name, sample.inputs[quantity.name], quantity.low)
    return factors


def moved_steps(term: Term, sample: Sample) -> list[Term]:
    """The term with its step moved over a fine grid: unlike a hinge, a near miss costs dearly."""
    moved = []
    for at, factor in enumerate(term):
        if factor.shape in ("at_least", "below"):
            x = sample.inputs[factor.column]
            nearby = np.mean(x < factor.value) + np.linspace(-0.12, 0.12, 61)
            knots = _tidy(np.quantile(x, np.clip(nearby, 0, 1)), x)
            moved += [(*term[:at], replace(factor, value=knot), *term[at + 1 :]) for knot in knots]
    return moved


def _shapes(name: str, x: Array, lowest: float) -> list[Factor]:
    """`lowest` is that of all training rows, where a log has to be defined too."""
    # A year is counted from its first value, or its products would only echo their other factor.
    origin = 0.0 if abs(x.min()) <= np.ptp(x) else float(x.min())
    factors = [Factor(name, "linear", origin)]
    if not ((x > x.min()) & (x < x.max())).any():
        return factors  # two values have only one shape
    if lowest >= 0 and x.max() > 2 * x.min():
        factors.append(Factor(name, "log", 0.0 if lowest > 0 else 1.0))
    for knot in _tidy(np.quantile(x, KNOTS, method="higher"), x):
        hinges = ("excess", "shortfall") if knot < x.max() else ()
        factors += [Factor(name, shape, knot) for shape in (*hinges, "at_least", "below")]
    return factors


def _tidy(knots: Array, x: Array) -> list[float]:
    """Round to about a hundredth of x's spread, so that a formula says 30 and not 29.9873."""
    low, high = np.quantile(x, [0.1, 0.9])
    digits = 2 - int(np.floor(np.log10(3 * ((high - low) or np.ptp(x)))))
    rounded = np.ceil(knots) if digits > 0 and (x == x.round()).all() else knots.round(digits)
    return [float(knot) for knot in np.unique(rounded) if x.min() < knot <= x.max()]
