"""The values at which a number is priced: ones that a reader knows, and that give away no row."""

from math import floor, log10

import numpy as np

from analysis.core.arrays import Array
from analysis.reading.levels import FEWEST_IN_LEVEL

FEW_VALUES = 12  # so many can each be a point of a curve
COMMON = 0.02  # of the rows; a value that so many share is a size of its own, and is not rounded
EDGE = 0.02  # of the rows lie beyond each end of a curve, which keeps it off the extremes
POINTS = 21  # about one to each twentieth of the rows: enough to show where a step is
MARKS = 6  # round values between the quartiles, at the least


def has_few_values(x: Array) -> bool:
    return len(np.unique(x)) <= FEW_VALUES


def quantiles(x: Array, shares: list[float], finer: int = 0) -> list[float]:
    """Each is a value that occurs, if that is common or the values are few. Or it is rounded."""
    low, high = np.quantile(x, [0.25, 0.75])
    digits = finer - floor(log10((high - low or np.ptp(x) or 1) / MARKS))
    least = 1 if has_few_values(x) else max(FEWEST_IN_LEVEL, COMMON * len(x))
    found = np.quantile(x, shares, method="nearest").tolist()
    return [
        float(value if (x == value).sum() >= least else round(value, digits)) for value in found
    ]


def median(x: Array) -> float:
    """With one more digit than the other points, as they are all measured from it."""
    return quantiles(x, [0.5], finer=1)[0]


def usual_change(x: Array) -> list[float]:
    """The quartiles. If most rows have one value, such as no pool: that, and a usual other."""
    low, high = np.clip(quantiles(x, [0.25, 0.75]), x.min(), x.max()).tolist()
    if low < high:
        return [low, high]
    return sorted([low, median(x[x != low])])


def curve_points(x: Array) -> list[float]:
    if has_few_values(x):
        return with_rows(np.unique(x).tolist(), x, exactly=True)
    edge = min(max(EDGE, FEWEST_IN_LEVEL / len(x)), 0.5)
    shares = np.linspace(edge, 1 - edge, POINTS).tolist()
    return with_rows(sorted({*quantiles(x, shares), median(x)}), x, exactly=False)


def with_rows(points: list[float], x: Array, exactly: bool) -> list[float]:
    """The points that several rows have, or that have several rows on each side."""

    def rows(at: float) -> int:
        return int((x == at).sum() if exactly else min((x <= at).sum(), (x >= at).sum()))

    return [at for at in points if rows(at) >= FEWEST_IN_LEVEL]


def tents(x: Array, points: list[float], most: int) -> Array:
    """Terms for a line that bends at up to `most` of the points, and is level beyond its ends."""
    places = np.linspace(0, len(points) - 1, min(most, len(points))).round().astype(int)
    knots = np.array(points)[places]
    return np.column_stack([np.interp(x, knots, peak) for peak in np.eye(len(knots))[1:]])
