"""Cut a column of dates into periods that are as short as the rows can bear."""

from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array, Indices
from analysis.reading.dates import as_moments, as_years
from analysis.reading.levels import FEWEST_IN_LEVEL

MOST_PERIODS = 30  # more would not fit across a figure
ROWS_IN_A_PERIOD = 20  # on average; with fewer, the index is mostly noise
MOSTLY = 0.9  # the share of the rows that must fall in periods with rows enough to show
# A period is too thin to measure a change from if it has under this share of a usual period's
# rows, unless it has so many that it is steady all the same.
THIN, STEADY_ROWS = 0.5, 100
# numpy's unit of time, and how many of those make the period. The shortest comes first.
_WEEK, _QUARTER = ("D", 7), ("M", 3)
_PERIODS = (("D", 1), _WEEK, ("M", 1), _QUARTER, ("Y", 1), ("Y", 5), ("Y", 25))


@dataclass(frozen=True)
class Periods:
    of_row: Indices  # a position in `names`, or -1 for a row that is in none
    names: list[str]
    starts: Array  # in years

    @property
    def full(self) -> Indices:
        """The periods that are not thin."""
        rows = np.bincount(self.of_row[self.of_row >= 0])
        return np.flatnonzero(rows >= min(THIN * np.median(rows), STEADY_ROWS))


def cut_into_periods(years: Array) -> Periods | None:
    """None unless there are two, since one has nothing to be compared with."""
    dated = ~np.isnan(years)
    if not dated.any():
        return None
    moments = as_moments(years[dated])
    most = int(np.clip(dated.sum() // ROWS_IN_A_PERIOD, 2, MOST_PERIODS))
    for unit, length in _PERIODS:
        monday = 3 if (unit, length) == _WEEK else 0  # numpy counts days from a Thursday
        ticks = moments.astype(f"datetime64[{unit}]").astype(np.int64)
        firsts = (ticks + monday) // length * length - monday
        counts = np.bincount(firsts - firsts.min())
        enough = np.flatnonzero(counts >= FEWEST_IN_LEVEL)
        if counts[enough].sum() >= MOSTLY * len(firsts) and np.ptp(enough) < most * length:
            break
    if len(enough) <= 1:
        return None
    position = np.full(len(counts), -1)
    position[enough] = np.arange(len(enough))
    of_row = np.full(len(years), -1)
    of_row[dated] = position[firsts - firsts.min()]
    starts = (enough + firsts.min()).astype(f"datetime64[{unit}]")
    names = starts.astype(str).tolist()
    if (unit, length) == _QUARTER:
        names = [f"{name[:4]} Q{int(name[5:]) // 3 + 1}" for name in names]
    return Periods(of_row, names, as_years(starts.astype("datetime64[s]").astype(float)))
