"""How prices moved: an index of like-for-like items, beside the raw median."""

from dataclasses import dataclass

import numpy as np

from analysis.brief.valuer import Valuer
from analysis.core.arrays import Array, Indices
from analysis.features.encoding import Quantity
from analysis.reading.dates import as_moments
from analysis.reading.levels import FEWEST_IN_LEVEL
from analysis.study.drivers import Driver

MOST_PERIODS = 30  # more would not fit across a figure
ROWS_IN_A_PERIOD = 20  # on average; with fewer, the index is mostly noise
MOSTLY = 0.9  # the share of the rows that must fall in periods with rows enough to show
# numpy's unit of time, and how many of those make the period. The shortest comes first.
_WEEK, _QUARTER = ("D", 7), ("M", 3)
_PERIODS = (("D", 1), _WEEK, ("M", 1), _QUARTER, ("Y", 1), ("Y", 5), ("Y", 25))


@dataclass(frozen=True)
class Period:
    period: str
    level: float  # the first period is 100
    margin: float
    median: float  # of its rows' prices, as they are
    rows: int


@dataclass(frozen=True)
class PriceIndex:
    column: str
    periods: list[Period]

    @property
    def moved(self) -> bool:
        """Whether the last period differs from the first by more than its margin."""
        return abs(self.periods[-1].level - 100) > self.periods[-1].margin

    @property
    def raw_levels(self) -> list[float] | None:
        first = self.periods[0].median
        return [100 * one.median / first for one in self.periods] if first > 0 else None


def find_index(valuer: Valuer, drivers: list[Driver]) -> PriceIndex | None:
    """By the date that moves the price most."""
    data = valuer.data
    dates = {
        one.name: one for one in data.whole.features if isinstance(one, Quantity) and one.is_date
    }
    name = next((driver.column for driver in drivers if driver.column in dates), None)
    if name is None:
        return None
    codes, labels = _periods(dates[name].values(data.table))
    present = np.unique(codes[valuer.at][codes[valuer.at] >= 0])
    if len(present) <= 1:  # there is nothing to compare it with
        return None
    moves = valuer.by_level("period", [name], codes[valuer.at], labels, int(present[0]))
    levels = [(100.0, 0.0)]
    for move in moves:
        if move.percent is None:
            return None  # an index needs a first price above zero
        in_points = move.percent / move.amount if move.amount else 0.0
        levels.append((100 + move.percent, move.margin * in_points))
    prices = [data.table.y[codes == code] for code in present]
    periods = [
        Period(labels[code], level, margin, float(np.median(own)), len(own))
        for code, (level, margin), own in zip(present, levels, prices, strict=True)
    ]
    return PriceIndex(name, periods)


def _periods(years: Array) -> tuple[Indices, list[str]]:
    """Each row's period, or -1; and their names. They are as short as the rows can bear."""
    dated = ~np.isnan(years)
    moments = as_moments(years[dated])
    most = int(np.clip(dated.sum() // ROWS_IN_A_PERIOD, 2, MOST_PERIODS))
    for unit, length in _PERIODS:
        monday = 3 if (unit, length) == _WEEK else 0  # numpy counts days from a Thursday
        ticks = moments.astype(f"datetime64[{unit}]").astype(np.int64)
        starts = (ticks + monday) // length * length - monday
        counts = np.bincount(starts - starts.min())
        enough = np.flatnonzero(counts >= FEWEST_IN_LEVEL)
        if counts[enough].sum() >= MOSTLY * len(starts) and np.ptp(enough) < most * length:
            break
    place = np.full(len(counts), -1)
    place[enough] = np.arange(len(enough))
    codes = np.full(len(years), -1)
    codes[dated] = place[starts - starts.min()]
    names = (enough + starts.min()).astype(f"datetime64[{unit}]").astype(str).tolist()
    if (unit, length) == _QUARTER:
        names = [f"{name[:4]} Q{int(name[5:]) // 3 + 1}" for name in names]
    return codes, names
