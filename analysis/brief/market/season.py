"""A season: what each month adds, where two years or more agree on it."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from analysis.core.arrays import Array, Indices
from analysis.reading.dates import as_moments
from analysis.reading.levels import FEWEST_IN_LEVEL

MONTHS = 12
FEWEST_MONTHS = 23  # two years, but for a month that is thin at one end
# Of seeing a season where there is none. It is strict because a market that wanders passes
# the test several times as often as a still one does.
BY_CHANCE = 0.005
ROUNDING = 1e-6  # in the cube root of a variance. An exact formula leaves less, and has no season


@dataclass(frozen=True)
class Season:
    effects: Array  # of January to December; they add up to zero
    weights: Array  # of each row, in each of those effects
    month_of_row: Indices


def find_season(values: Array, years: Array) -> Season | None:
    """Fit the monthly means with a trend that may bend once a year, and test the months.

    The noise is measured between the means, and not between rows. So a jump that happened once,
    however large, is no season.
    """
    counted = as_moments(years).astype("datetime64[M]").astype(np.int64)
    months, place, rows = np.unique(counted, return_inverse=True, return_counts=True)
    kept = rows >= FEWEST_IN_LEVEL
    times, means = months[kept], (np.bincount(place, values) / rows)[kept]
    if len(times) < FEWEST_MONTHS or len(set(times % MONTHS)) < MONTHS:
        return None
    knots = np.linspace(times[0], times[-1], round(len(times) / MONTHS) + 1)
    trend = np.column_stack([np.interp(times, knots, peak) for peak in np.eye(len(knots))])
    both = np.hstack([np.eye(MONTHS)[times % MONTHS], trend])
    solving = np.linalg.pinv(both)
    with_months = np.sum((means - both @ solving @ means) ** 2)
    without = np.sum((means - trend @ np.linalg.pinv(trend) @ means) ** 2)
    freedom = len(times) - (MONTHS - 1) - len(knots)
    if not _is_beyond_chance(
        (without - with_months) / (MONTHS - 1), with_months / freedom, freedom
    ):
        return None
    by_month = np.zeros((MONTHS, len(months)))
    by_month[:, kept] = solving[:MONTHS] - solving[:MONTHS].mean(axis=0)
    weights = (by_month / rows)[:, place]
    return Season(weights @ values, weights, counted % MONTHS)


def _is_beyond_chance(explained: float, noise: float, freedom: int) -> bool:
    """The F test, by Paulson's approximation: the cube root of a variance is nearly normal."""
    top, bottom = np.cbrt([explained, noise])
    doubt_top, doubt_bottom = 2 / (9 * (MONTHS - 1)), 2 / (9 * freedom)
    lead = (1 - doubt_bottom) * top - (1 - doubt_top) * bottom
    error = np.sqrt(doubt_bottom * top**2 + doubt_top * bottom**2)
    return bool(lead > NormalDist().inv_cdf(1 - BY_CHANCE) * error + ROUNDING)
