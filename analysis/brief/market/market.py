"""All that the brief says of the market, by the date that moves the price most."""

from dataclasses import dataclass

import numpy as np

from analysis.brief.market.apart import GroupTrend, find_groups
from analysis.brief.market.forward import Forward, score_forward
from analysis.brief.market.index import Index, measure_dearness
from analysis.brief.market.periods import Periods, cut_into_periods
from analysis.brief.valuer import Valuer
from analysis.core.arrays import Indices
from analysis.features.encoding import Quantity
from analysis.reading.dates import CALENDAR
from analysis.reading.levels import Levels
from analysis.study.drivers import Driver

SEARCHED_COLUMNS = 5  # the leading categories; each one more makes a real move harder to show
NEARLY_A_YEAR = 0.02  # in years; 52 weeks are as good as one
ANOTHER_STORY = 10  # points between the trend and the median, which wanders by a few anyway
ROUNDING = 1e-6  # percent; a smaller change is none


@dataclass(frozen=True)
class Period:
    period: str
    level: float  # the period that the trend starts from is 100
    margin: float
    median: float  # of its rows' prices, as they are
    rows: int


@dataclass(frozen=True)
class Change:
    start: str
    end: str
    percent: float
    margin: float  # 95%, in points

    @property
    def rose(self) -> bool:
        return self.percent > 0

    @property
    def is_clear(self) -> bool:
        return abs(self.percent) > self.margin + ROUNDING


@dataclass(frozen=True)
class Market:
    column: str
    periods: list[Period]
    trend: Change  # net of any season, as are the periods' levels
    last_year: Change | None  # if the table is longer than that
    season: dict[str, float] | None  # what each month adds, in percent
    groups: list[GroupTrend]
    forward: Forward | None

    def median_in(self, name: str) -> float:
        return next(period.median for period in self.periods if period.period == name)

    @property
    def other_median_change(self) -> float | None:
        """The median price's, in percent, if it would surprise a reader who knows the trend."""
        first, last = self.median_in(self.trend.start), self.median_in(self.trend.end)
        percent = 100 * (last / first - 1) if first > 0 else self.trend.percent
        is_other = abs(percent - self.trend.percent) > self.trend.margin + ANOTHER_STORY
        return percent if is_other else None


def find_market(valuer: Valuer, drivers: list[Driver]) -> Market | None:
    data = valuer.data
    dates = {
        feature.name: feature
        for feature in data.whole.features
        if isinstance(feature, Quantity) and feature.is_date
    }
    driver = next((driver for driver in drivers if driver.column in dates), None)
    if driver is None:
        return None
    all_years = dates[driver.column].values(data.table)
    periods = cut_into_periods(all_years[valuer.at])
    if periods is None or len(periods.full) <= 1:
        return None
    is_dated, ends = periods.of_row >= 0, periods.full[[0, -1]]
    at, period = valuer.at[is_dated], periods.of_row[is_dated]
    dearness = measure_dearness(valuer, driver.columns, is_dated)
    controls = valuer.corrector.others(driver.columns)[is_dated]
    index = Index(dearness, controls, period, all_years[at])
    if np.isnan(index.change(*ends)).any():
        return None  # an index needs a first price above zero

    levels = []
    for position, name in enumerate(periods.names):
        percent, margin = index.change(ends[0], position)
        prices = data.table.y[at[period == position]]
        levels.append(Period(name, 100 + percent, margin, float(np.median(prices)), len(prices)))
    values = ((driver.column, data.table.values.get(driver.column)) for driver in drivers)
    categories = [(name, cells) for name, cells in values if isinstance(cells, Levels)]
    return Market(
        driver.column,
        levels,
        trend=_change(index, periods, *ends),
        last_year=_last_year(index, periods, ends),
        season=_season(index),
        groups=find_groups(index, dict(categories[:SEARCHED_COLUMNS]), at, period, ends),
        forward=score_forward(data, valuer.final, all_years, periods.starts[ends[1]]),
    )


def _change(index: Index, periods: Periods, start: int, end: int) -> Change:
    return Change(periods.names[start], periods.names[end], *index.change(start, end))


def _last_year(index: Index, periods: Periods, ends: Indices) -> Change | None:
    year_before = periods.starts[ends[1]] - 1
    for start in periods.full[1:]:
        if abs(periods.starts[start] - year_before) < NEARLY_A_YEAR:
            change = _change(index, periods, start, ends[1])
            return None if np.isnan(change.percent) else change
    return None


def _season(index: Index) -> dict[str, float] | None:
    if index.season is None:
        return None
    # On either scale, 1 stands for an average price.
    ratios = (index.dearness.ratio(1, 1 + effect) for effect in index.season.effects)
    return {name: 100 * (ratio - 1) for name, ratio in zip(CALENDAR["month"], ratios, strict=True)}
